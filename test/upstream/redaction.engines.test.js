// Every secret here is made up, and put together at run time so that no scanner takes it for a real one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { brief, cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { allIn, on, tool } from "./support.js";

afterAll(cleanUp);

const RANDOM = "Zq8Lm2Xv7Rt4Yb9Kc3Wd6Hf1";
const KEY = `sk-${RANDOM}`;

it("warns on promote without showing the secret, and replaces it on request", async () => {
  const messages = [
    { role: "user", content: `In /home/maren/app, after some more words that fill the title: ${KEY}` },
  ];
  const cwd = scratch({ "traffic.har": har({ messages, reply: completion({ content: `I used ${KEY}` }) }) });
  const warned = await conform(["promote", "traffic.har", "--out", "plain"], { cwd });
  expect(warned.stderr).toMatch(
    /--redact replaces them.*a home folder.*an API key \(sk-…\) in request.messages\[0\].content/s,
  );
  expect(warned.stderr).not.toContain(RANDOM.slice(0, 4));
  expect(allIn(join(cwd, "plain"))).toContain(KEY);
  expect((await conform(["promote", "traffic.har", "--out", "safe", "--redact"], { cwd })).code).toBe(0);
  expect(allIn(join(cwd, "safe"))).not.toMatch(new RegExp(`${RANDOM.slice(0, 4)}|maren`));
});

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

it("refuses a redaction that would change the verdict", async () => {
  const tools = [tool("post_note", { text: { type: "string", pattern: "^sk-Z" } })];
  const run = await conform(["export", "case.json", "--redact"], { cwd: scratch(leaky(KEY, { tools })) });
  expect(run).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/would change the verdict.*must match pattern/),
  });
});

describeWith([build(9222)], "a redacted bundle", () => {
  it("holds no secret in any file, replaces a plain one, and fails as the case did", async () => {
    const cwd = scratch(leaky(`  ${KEY} in /home/maren/app`));
    const flags = ["export", "case.json", ...on(9222), "--cuts", "0", "--out", "out"];
    expect((await conform(flags, { cwd })).stderr).toContain("an API key");
    expect((await conform([...flags, "--redact"], { cwd })).code).toBe(0);
    expect(allIn(join(cwd, "out"))).not.toMatch(new RegExp(`${RANDOM.slice(0, 6)}|maren|${cwd}`));
    expect(JSON.parse(readFileSync(join(cwd, "out/actual.json"), "utf8")).status).toBe("fail");
    const [before, after] = (
      await results(["case.json", "out/case.yaml", ...on(9222), "--cuts", "0"], { cwd })
    ).results.map(brief);
    expect([before[0], after]).toEqual(["arguments-altered:server", before]);
  });
});
