// A fault is known by its fingerprint, and never by the words of its message.
import { expect, it } from "vitest";
import { Baseline } from "../../src/replay/baseline.ts";
import { TRAIN } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { judged } from "./verdict.js";

const fingerprints = (...args) => judged(...args).findings.map(({ fingerprint }) => fingerprint);
const answered = (status, message) => ({ failure: { kind: "status", status, message } });
const CALL = write(WRITERS.hermes, { calls: [TRAIN] }).output;

it("gives a finding its code, parameters and remedies beside its words", () => {
  const [finding] = judged({ raw: `<think>Hm.${CALL}`, reasoning: `Hm.${CALL}` }).findings;
  expect(finding).toMatchObject({
    fingerprint: "call-in-reasoning/server/call-left?complete=true",
    code: "call-left",
    params: { tool: TRAIN.name, field: "reasoning_content", complete: true },
    message: `A call to ${TRAIN.name} was left in reasoning_content.`,
    remedies: [
      { kind: "adapter", code: "repair", args: ["--repair"] },
      { kind: "server-flag", args: ["--reasoning-format", "none"] },
    ],
  });
  expect(finding.next).toMatch(/--repair.*--reasoning-format none/);
});

it.each([
  [
    "offsets and the model's text",
    answered(500, "Failed to parse input at pos 3: {a}"),
    answered(500, "Failed to parse input at pos 71: [b]"),
  ],
  [
    "a build's status and words",
    answered(400, "Failed to parse input at pos 3: x"),
    answered(500, "The output does not match the expected format"),
  ],
  [
    "paths and ids",
    answered(500, "cannot open /tmp/a.gguf for task 12"),
    answered(500, "cannot open /var/b.gguf for task c3f9"),
  ],
  [
    "the name that a model made up",
    { calls: [{ id: "a", name: "fly", arguments: "{}" }], finishReason: "tool_calls" },
    { calls: [{ id: "b", name: "swim", arguments: "{}" }], finishReason: "tool_calls" },
  ],
])("leaves out %s", (_, one, other) => {
  expect(fingerprints(one)).toHaveLength(1);
  expect(fingerprints(one)).toEqual(fingerprints(other));
});

it.each([
  ["errors", [answered(500, "out of memory")], [answered(500, "Invalid diff: x")]],
  [
    "deaths",
    [{ failure: { kind: "connection", message: "it was ended by SIGABRT: 1" } }],
    [{ failure: { kind: "connection", message: "it was ended by SIGSEGV: 1" } }],
  ],
  [
    "misses of an expectation",
    [{ content: "Hi" }, { expect: { content: "Ho", reasoning_content: "" } }],
    [{ content: "Hi", reasoning: "Hm" }, { expect: { content: "Ho", reasoning_content: "" } }],
  ],
])("does not let a baseline hide the second of two %s under one rule", (_, first, second) => {
  const [known, other] = [judged(...first), judged(...second)];
  const written = new Baseline();
  written.compare(known);
  const { failures } = JSON.parse(written.updatedText());
  const marks = (lines) => [known, other].map((result) => new Baseline(lines).compare(result).baseline);
  expect(marks(failures)).toEqual(["known", "new"]);
  expect(marks(failures.map(({ fingerprints, ...line }) => line))).toEqual(["known", "known"]);
});
