// `conform record` with adapters and repair, started as `conform doctor` says to.
import { afterAll, expect, it } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { cleanUp, results, scratch, start } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { noteCall } from "../support/traffic.js";
import { STRICT_TEMPLATE, thinking } from "./proxied-server.js";
import { ask, cueFor, SDKS, user } from "./sdks.js";

afterAll(cleanUp);

describeWith([build(9222)], "record with a config file", () => {
  it("takes the server's own port, shows each change, and still reports the fault", async () => {
    const model = scriptedModel({ template: STRICT_TEMPLATE, lag: 128 });
    const cwd = scratch({ "fix.yaml": "version: 1\nadapt:\n  - merge-system\nrepair: true\n" });
    const port = ["--port", String(await freePort())];
    const command = model.command(build(9222), ...port);
    const recorder = start(["record", "--config", "fix.yaml", ...port, "--", ...command], { cwd });
    await recorder.waitFor(/Ctrl-C/);
    const url = `http://127.0.0.1:${port[1]}`;

    const cue = await cueFor(model, url, thinking(noteCall(" row")));
    const request = SDKS.messages.request([
      user("Hello."),
      { role: "system", content: "Be brief." },
      user(cue),
    ]);
    for (const mode of ["streamed", "whole"])
      expect((await ask("messages", url, request, mode)).calls).toMatchObject([{ input: { text: " row" } }]);
    await recorder.waitFor(/^#2 /m);
    const { code, stdout } = await recorder.stop();
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Adapts requests with merge-system\.\nRepairs replies\.$/m);
    expect(stdout).toMatch(
      /#1 FAIL.*changed by merge-system: Put 1 later.*arguments-altered \[server\].*repaired: the client got post_note.*#2 FAIL.*changed as before: merge-system/s,
    );

    const judged = await results(["recordings"], { cwd });
    expect(judged.stdout).toMatch(/changed by merge-system.*changed by repair/s);
    expect(judged.results[0]).toMatchObject({
      status: "fail",
      changes: [{ code: "folded-later" }, { code: "joined-users" }, { adapter: "repair" }],
    });
    expect(judged.results[0].findings[0].next).not.toContain("--repair");
  });
});
