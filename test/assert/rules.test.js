import { describe, expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { subjectOfCase } from "../../src/cases/load.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { TRAIN, toolsNamed } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { brief } from "../support/cli.js";

const CALL = write(WRITERS.hermes, { calls: [TRAIN] }).output;
const GOOD = {
  calls: [{ id: "a", name: TRAIN.name, arguments: JSON.stringify(TRAIN.arguments) }],
  finishReason: "tool_calls",
};

/** Judges replies as a model's traffic, or with `output` as a scripted case. */
function verdict(attempts, { request, observed, ...fields } = {}) {
  const asked = { messages: [{ role: "user", content: "Go." }], tools: toolsNamed([TRAIN.name]), ...request };
  const subject = subjectOfCase({ version: 1, request: asked, ...fields }, "case.yaml");
  const filled = [attempts].flat().map(({ raw = fields.output, failure, aborted, ...reply }, index) => ({
    mode: index === 0 ? "whole" : "streamed",
    raw,
    failure,
    aborted,
    reply: failure ? null : { content: "", reasoning: "", calls: [], finishReason: "stop", ...reply },
  }));
  const result = new Judge(builtinFormats).judge(subject, "t", {
    author: fields.output ? "script" : "model",
    parser: "server",
    attempts: filled,
    ...observed,
  });
  return [result.status, ...brief({ findings: result.findings.filter(({ caused_by }) => !caused_by) })];
}

describe.each(Object.keys(WRITERS))("a %s call that the server did not parse", (id) => {
  const raw = write(WRITERS[id], { calls: [TRAIN] }).output;

  it("is the server's fault when the raw output shows it, and nobody's without", () => {
    expect(verdict({ raw, content: raw })).toEqual([
      "fail",
      "call-in-content:server",
      "parse-differs:server",
    ]);
    expect(verdict({ content: raw })).toEqual(["fail", "call-in-content:unknown"]);
    expect(verdict({ reasoning: raw })).toEqual(["fail", "call-in-reasoning:unknown"]);
  });

  it("is no fault when it is quoted as code, or drafted before an answer", () => {
    expect(verdict({ content: `Like so:\n\`\`\`\`\n${raw}\n\`\`\`\`\nSee?` })).toEqual(["pass"]);
    expect(verdict({ reasoning: raw, content: "No need." })).toEqual(["pass"]);
  });
});

it.each([
  ["a correct call", { raw: CALL, ...GOOD }, {}, ["pass"]],
  [
    "a call in thinking that never closes",
    { raw: `<think>Hm.${CALL}`, reasoning: `Hm.${CALL}` },
    {},
    ["fail", "call-in-reasoning:server", "parse-differs:server"],
  ],
  [
    "a call in closed thinking, and no answer",
    { raw: `<think>${CALL}</think>`, reasoning: CALL },
    {},
    ["fail", "call-in-reasoning:model"],
  ],
  [
    "broken JSON left in content",
    { raw: CALL.replace("}}", "}"), content: CALL.replace("}}", "}") },
    {},
    ["fail", "malformed-output:model", "call-in-content:model"],
  ],
  [
    "a call cut by the limit",
    { raw: CALL.slice(0, 50), content: CALL.slice(0, 50), finishReason: "length" },
    {},
    ["pass", "malformed-output:model?"],
  ],
  [
    "a call under tool_choice none",
    { raw: CALL, content: CALL },
    { request: { tool_choice: "none" } },
    ["pass"],
  ],
  [
    "a call that the template never taught",
    { raw: CALL, content: CALL },
    { observed: { template: "{{ messages }}" } },
    ["fail", "call-in-content:template"],
  ],
  [
    "thinking left in content on request",
    { raw: `<think>Hm.</think>${CALL}`, ...GOOD, content: "<think>Hm.</think>" },
    { observed: { serverArgs: ["--reasoning-format", "none"] } },
    ["pass"],
  ],
  ["an abandoned stream", { raw: CALL, aborted: true, finishReason: null }, {}, ["skip"]],
  ["a refused request", { failure: { kind: "status", status: 401, message: "No key" } }, {}, ["skip"]],
])("%s", (_, attempt, fields, expected) => {
  expect(verdict(attempt, fields)).toEqual(expected);
});

it.each([
  ["Failed to parse input at pos 3: x", CALL, "server"],
  ["Failed to parse input at pos 3: x", undefined, "unknown"],
  ["Failed to parse input at pos 3: x", "<tool_call>{oops", "model"],
  ["Error: Jinja Exception: roles must alternate", undefined, "template"],
  ["Failed to parse tool call arguments as JSON", undefined, "client"],
  ["Something new", undefined, "unknown"],
])("a 500 that says %s, on %j, is blamed on: %s", (message, raw, layer) => {
  expect(verdict({ raw, failure: { kind: "status", status: 500, message } })).toContain(
    `server-error:${layer}`,
  );
});

it("compares a stream with the whole reply only when both come from the same output", () => {
  expect(
    verdict([
      { raw: "Hi", content: "Hi" },
      { raw: "Hi", content: "H" },
    ]),
  ).toEqual(["fail", "stream-differs:server"]);
  expect(
    verdict([
      { raw: "Hi", content: "Hi" },
      { raw: "Hi", content: "Hi", reasoning: "H" },
    ]),
  ).toEqual(["pass", "stream-differs:server?"]);
  expect(verdict([{ raw: "Hi", content: "Hi" }, { content: "Hello" }])).toEqual(["pass"]);
});

describe("an expectation that is not met is blamed by the evidence", () => {
  const expectation = { expect: { tool_calls: [TRAIN] } };
  const other = CALL.replace("Leiden", "Delft");
  const otherReply = { ...GOOD, calls: [{ ...GOOD.calls[0], arguments: '{"station":"Delft"}' }] };

  it.each([
    ["the server changed what the model wrote", { raw: CALL, ...otherReply }, {}, "server"],
    ["the model wrote something else", { raw: other, ...otherReply }, {}, "model"],
    ["there is no raw output", otherReply, {}, "unknown"],
    ["the case contradicts its own output", otherReply, { output: other }, "unknown"],
  ])("%s", (_, attempt, fields, layer) => {
    expect(verdict(attempt, { ...expectation, ...fields })).toContain(`expectation:${layer}`);
  });
});

it("lets a scripted case pass with malformed output, and fails one that does not draw what it lists", () => {
  expect(verdict({ content: "<tool_call>{" }, { format: "hermes", output: "<tool_call>{" })).toEqual([
    "pass",
    "malformed-output:model?",
  ]);
  expect(verdict(GOOD, { output: CALL, expect: { findings: ["malformed-output"] } })).toEqual([
    "fail",
    "expectation:unknown",
  ]);
});
