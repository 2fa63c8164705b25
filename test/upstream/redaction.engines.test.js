// Every secret here is made up, and put together at run time so that no scanner takes it for a real one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { brief, cleanUp, conform, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { allIn, execute, on } from "./support.js";

afterAll(cleanUp);

const RANDOM = "Zq8Lm2Xv7Rt4Yb9Kc3Wd6Hf1";
const KEY = `sk-${RANDOM}`;

const leaky = (text, request = NOTE_REQUEST) => ({
  "own.jinja": TEST_TEMPLATE,
  "case.json": {
    version: 1,
    format: "qwen3-coder",
    template: "own.jinja",
    request: { ...request, messages: [{ role: "user", content: `Post ${text}` }] },
    output: noteCall(text),
    expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
  },
});

describeWith([build(9222)], "a case with secrets", () => {
  const target = [...on(9222), "--cuts", "0"];

  it("is exported with none in any file, over a plain export, and fails as it did", async () => {
    const cwd = scratch(leaky(`  ${KEY} in /home/maren/app`));
    const flags = ["export", "case.json", ...target, "--out", "out"];
    expect((await conform([...flags, "--no-redact"], { cwd })).stderr).toContain("an API key");
    // The model holds its output token by token, where no search would find a secret.
    const askModel = async () => (await execute("sh", ["out/run.sh", build(9222).path], { cwd })).stdout;
    expect(await askModel()).toContain(KEY);
    const { code, stdout, stderr } = await conform(flags, { cwd });
    expect(code).toBe(0);
    expect(await askModel()).toContain(`sk-${"1".padStart(RANDOM.length, "x")} in /home/user1/app`);
    expect(allIn(join(cwd, "out")) + stdout + stderr).not.toMatch(new RegExp(`Zq8|maren|${cwd}`));
    expect(JSON.parse(readFileSync(join(cwd, "out/actual.json"), "utf8")).status).toBe("fail");
    const [before, after] = (await results(["case.json", "out/case.yaml", ...target], { cwd })).results.map(
      brief,
    );
    expect([before[0], after]).toEqual(["arguments-altered:server", before]);
  });
});
