import { afterAll, expect, it } from "vitest";
import { run } from "../../src/replay/run.ts";
import { findInputs } from "../../src/traffic/input-files.ts";
import { findObjects } from "../../src/traffic/pasted/literals.ts";
import { cleanUp, inRepo, scratch } from "../support/cli.js";
import { FAULTY, HARMLESS } from "./pastes.js";
import { listFaults, saved } from "./support.js";

afterAll(cleanUp);

const judge = (text, name = "paste.txt") => run({ paths: [saved(name, text)] });

it.each([
  ["p08", ["schema-unsupported/server"]],
  ["p10", ["server-error/server"]],
  ["p16", ["context-overflow/server"]],
  ["q01", ["marker-leak/unknown"]],
  ["q02", ["history-arguments-invalid/client"]],
  ["q06", ["unknown-tool/unknown"]],
  ["q10", []],
])("names the fault in %s", async (name, faults) => {
  const outcome = await run({ paths: [inRepo(`test/reference/pasted/${name}.txt`)] });
  expect([...new Set(listFaults(outcome))]).toEqual(faults);
  expect(outcome.exitCode).toBe(faults.length > 0 ? 1 : 2);
});

it.each(Object.entries(FAULTY))("reads %s", async (_, [text, fault]) => {
  for (const typed of [text, `\ufeff\r\n${text.replaceAll("\n", "\r\n")}\r\n`])
    expect(listFaults(await judge(typed))).toEqual([fault]);
});

it.each(Object.entries(HARMLESS))("neither accuses nor clears on %s", async (_, text) => {
  const outcome = await judge(text).catch((error) => {
    expect(error.name).toBe("ConformError");
    return { results: [], exitCode: 2 };
  });
  expect([listFaults(outcome), outcome.exitCode]).toEqual([[], 2]);
});

it.each([
  "API Error: 503 Loading model",
  '{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}',
  "openai.InternalServerError: Error code: 503 - {'error': {'message': 'Loading model'}}",
  "ollama._types.ResponseError: server busy, please try again. (status code: 503)",
])("takes a server that was not ready for a fault of the set-up: %s", async (text) => {
  const { results, exitCode } = await judge(text);
  expect(results).toMatchObject([
    { status: "error", findings: [], reason: expect.stringContaining("was not ready") },
  ]);
  expect(exitCode).toBe(2);
});

it("names another error that comes with a 503", async () => {
  expect(listFaults(await judge("API Error: 503 Jinja Exception: Unknown role."))).toEqual([
    "server-error/template",
  ]);
});

it.each([
  ["error.json", { type: "error", error: { message: "Jinja Exception: No." } }, "recordings"],
  ["message.json", { content: "Hi", role: "assistant" }, "recordings"],
  ["case.json", { version: 1, request: { messages: [{ role: "user" }] }, error: "misplaced" }, "cases"],
])("tells what %s is by any of its members", (name, value, kind) => {
  expect(findInputs([saved(name, value)])[kind]).toHaveLength(1);
});

it.each([
  ["is a sum of many lines", Array(30_000).fill("'a\\n'").join(" +\n"), "a\n".repeat(30_000)],
  ["has a long run of spaces", `"${" ".repeat(1e6)}."`, `${" ".repeat(1e6)}.`],
  ["a terminal has wrapped", '"one  \n   two"', "one two"],
])("reads a string that %s", (_, literal, content) => {
  const [{ value, isWhole }] = findObjects(`{ content: ${literal} }`);
  expect([value.content === content, isWhole]).toEqual([true, true]);
});

it("states no status that the text does not", async () => {
  const { results } = await judge("API Error: the model is on fire");
  expect(results[0].findings).toMatchObject([{ message: "The server's error: the model is on fire" }]);
});

it.each(["reply.json", "reply.jsonl", "issue.md", "output"])(
  "reads a reply that was saved as %s",
  async (name) => {
    expect(listFaults(await judge(FAULTY["a reply's JSON, indented"][0], name))).toEqual([
      "call-in-content/unknown",
    ]);
  },
);

it("reads no text that merely lies in a folder", () => {
  const folder = scratch({ "paste.txt": FAULTY["a Python traceback"][0] });
  expect(findInputs([folder])).toEqual({ cases: [], recordings: [] });
});

it.each([
  ["m.gguf", "GGUF\u0003\0\0\0", "conform doctor -- llama-server -m "],
  ["sha256-1", "GGUF\u0003\0\0\0", "conform doctor -- llama-server -m "],
  ["chat.jinja", "{{ messages }}", "conform doctor --template "],
  ["template.txt", "{%- for message in messages %}", "conform doctor --template "],
  ["compose.yaml", "services:\n  llm:\n    image: x\n", "docker compose -f "],
  ["Modelfile", "FROM x\n", "ollama create NAME -f "],
  ["coder.txt", "# Mine\nFROM x\nPARAMETER num_ctx 8192\n", "ollama create NAME -f "],
  ["opencode.db", "SQLite format 3\0", "opencode export SESSION"],
  ["results.json", '{"version":1,"targets":[],"results":[]}', "conform view "],
  ["doctor.json", '{\n  "version": 1,\n  "checks": []\n}', "conform view "],
  ["baseline.json", '{"version":2,"failures":[]}', "--baseline "],
  ["screen.png", "\u0089PNG\0\0", "conform doctor"],
  ["huge.log", "line\n".repeat(900_000), "| conform -"],
])("says what would work in place of %s", async (name, text, command) => {
  await expect(judge(text, name)).rejects.toThrow(command);
});

it.each([
  ["Claude", "conform doctor --client claude-code"],
  ["aider", "conform doctor --listen"],
])("says what would work for the word %s", (word, command) => {
  expect(() => findInputs([word])).toThrow(command);
});
