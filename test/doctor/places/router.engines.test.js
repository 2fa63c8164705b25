import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { noteCase } from "../../support/cases.js";
import { cleanUp, scratch } from "../../support/cli.js";
import { build, installed } from "../../support/needs.js";
import { scriptedModel, startServer } from "../../support/scripted-model.js";
import { describeWith } from "../../support/suite.js";
import { NOTE_REQUEST } from "../../support/traffic.js";
import { REFUSES_LATE_SYSTEM, runDoctor } from "../support.js";

afterAll(cleanUp);

const binary = build(9222);

describeWith([binary, installed("patch")], "a model behind a router", () => {
  it("takes a request that it refused, once the printed command has changed its preset", async () => {
    const before = `[small]\nmodel = ${scriptedModel({ template: REFUSES_LATE_SYSTEM }).path}\nctx-size = 512\n`;
    const preset = join(scratch({ "models.ini": before }), "models.ini");
    const startRouter = () => startServer([binary.path, "--models-preset", preset, "-t", "1", "--offline"]);
    const messages = [...NOTE_REQUEST.messages, { role: "system", content: "Mind the heron." }];
    const request = { ...NOTE_REQUEST, messages };
    async function ask(url) {
      const body = JSON.stringify({ model: "small", messages, max_tokens: 1 });
      return (await fetch(`${url}/v1/chat/completions`, { method: "POST", body })).status;
    }

    const { url } = await startRouter();
    expect(await ask(url)).not.toBe(200);
    const args = ["case.json", url, "--model", "small", "--llama-server", binary.path, "--out", "my fixes"];
    const { diagnosis, stdout } = await runDoctor(args, {
      files: { "case.json": noteCase("hi", { request }) },
    });
    const { template, command } = diagnosis.fix;
    expect(stdout).toContain(`+chat-template-file = ${template}\n`);
    expect(readFileSync(preset, "utf8")).toBe(before);

    execFileSync("/bin/sh", ["-c", command], { cwd: "/" });
    expect(readFileSync(preset, "utf8")).toBe(`${before}chat-template-file = ${template}\n`);
    expect(await ask((await startRouter()).url)).toBe(200);
  });
});
