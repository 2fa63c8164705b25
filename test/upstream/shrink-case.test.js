import { expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { shrinkCase } from "../../src/diagnose/minimize/shrink-case.ts";
import { findStart } from "../../src/diagnose/minimize/start.ts";
import { llamaCppTraits } from "../../src/engines/llama-cpp/traits.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";

const ANSWER = { mode: "whole", reply: { content: "OK", reasoning: "", calls: [], finishReason: "stop" } };
const CRASH = { mode: "whole", reply: null, failure: { kind: "status", status: 500, message: "Broken" } };

// No real build is known to break in only a stream, on only the smaller case.
const standIn = (label, breaks) => ({
  label,
  observe: async (subject) => ({
    author: "script",
    parser: "server",
    engine: llamaCppTraits,
    requestOnly: true,
    attempts: [breaks(subject) ? CRASH : ANSWER],
  }),
});

async function shrunk(oldBreaks, fields) {
  const messages = ["system", "user", "assistant", "user"].map((role) => ({ role, content: "Hi" }));
  const failingCase = { name: "a", file: "a.yaml", data: { version: 1, request: { messages }, ...fields } };
  const judge = new Judge(builtinFormats);
  const start = await findStart(failingCase, [standIn("old", oldBreaks), standIn("new", () => true)], judge);
  const saved = [];
  const listener = { onRun() {}, onPartDone() {}, onSmaller: ({ data }) => saved.push(data) };
  const { data } = await shrinkCase(failingCase, start, judge, listener);
  expect(saved.at(-1)).toEqual(data);
  return data;
}

const rolesLeft = async (oldBreaks) => (await shrunk(oldBreaks)).request.messages.map(({ role }) => role);

it("leaves out what another renderer wrote for the larger case", async () => {
  const fields = { other_rendering: { renderer: "other", output: "A long answer" } };
  expect((await shrunk(() => false, fields)).other_rendering).toBeUndefined();
});

it("searches again with every attempt if a passing target fails one that the quick search left out", async () => {
  const needsSystem = ({ onlyUpTo, request }) => !onlyUpTo && request.messages[0].role !== "system";
  expect(await rolesLeft(() => false)).toEqual(["user"]);
  expect(await rolesLeft(needsSystem)).toEqual(["system", "user"]);
});
