import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { atEnd, cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { AGENTS, leftAsText } from "./logs.js";
import { FAULTY, HARMLESS } from "./pastes.js";

afterAll(cleanUp);

/** The doctor looks only at a port of ours, where no model's server is. */
async function doctorWithNoServer(path, options) {
  const other = createServer((_, response) => response.writeHead(404).end());
  await once(other.listen(0, "127.0.0.1"), "listening");
  atEnd(() => other.close());
  return conform(["doctor", path, "--search-port", other.address().port, "--json", "out.json"], options);
}

it("reads an agent's export from the standard input", async () => {
  const { write, read } = AGENTS.opencode;
  const { code, stdout } = await conform(["-"], { input: write([leftAsText(read)]) });
  expect([code, stdout]).toEqual([1, expect.stringContaining("call-in-content")]);
});

it("has the doctor name a pasted fault with no server at hand", async () => {
  const { code, cwd } = await doctorWithNoServer("-", { input: FAULTY["an error through LiteLLM"][0] });
  const { checks, fix } = JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"));
  expect(checks).toMatchObject([{ verdict: "broken", tried: [], findings: [{ rule: "context-overflow" }] }]);
  expect([code, fix]).toEqual([1, undefined]);
});

it.each([
  ["log.jsonl", AGENTS.pi.write([{ text: "Done." }])],
  ["paste.txt", HARMLESS["a sound reply"]],
])("has the doctor clear nothing by a sound %s alone", async (name, text) => {
  const { code, stderr } = await doctorWithNoServer(name, { cwd: scratch({ [name]: text }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining("no fault was found")]);
});

it.each([
  ["p10-unlisted-format-in-content", 1, "call to open_file was left in content"],
  ["p10-twin", 2, "no fault was found"],
  ["p09-announces-and-stops", 2, "no fault was found"],
])(
  "has the doctor name what the recording %s proves with no server at hand",
  async (name, exitCode, text) => {
    const { code, stdout, stderr } = await doctorWithNoServer(inRepo(`test/reference/traffic/${name}.har`));
    expect([code, stdout + stderr]).toEqual([exitCode, expect.stringContaining(text)]);
  },
);
