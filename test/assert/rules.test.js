import { describe, expect, it } from "vitest";
import { call, OVEN, TRAIN } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { replyCalling, verdict } from "./verdict.js";

const CALL = write(WRITERS.hermes, { calls: [TRAIN] }).output;
const GOOD = replyCalling(TRAIN);

describe.each(Object.keys(WRITERS))("a %s call that the server did not parse", (id) => {
  const raw = write(WRITERS[id], { calls: [TRAIN] }).output;

  it("is the server's fault when the raw output shows it, and nobody's without", () => {
    expect(verdict({ raw, content: raw })).toEqual(["fail", "call-in-content:server"]);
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
    ["fail", "call-in-reasoning:server"],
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
    ["fail", "malformed-output:model"],
  ],
  [
    "a call cut by the limit",
    { raw: CALL.slice(0, 50), content: CALL.slice(0, 50), finishReason: "length" },
    {},
    ["pass", "output-cut:unknown?"],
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
  [
    "a model that is loading",
    { failure: { kind: "status", status: 503, message: "Loading model" } },
    {},
    ["error"],
  ],
  [
    "a model that is loading behind a gateway",
    {
      failure: { kind: "status", status: 503, message: "litellm.APIError: OpenAIException - Loading model" },
    },
    {},
    ["error"],
  ],
  [
    "a gateway's 503 for another error",
    { failure: { kind: "status", status: 503, message: "It broke" } },
    {},
    ["fail", "server-error:unknown"],
  ],
  ["a wrong key", { failure: { kind: "status", status: 401, message: "No key" } }, {}, ["error"]],
])("%s", (_, attempt, fields, expected) => {
  expect(verdict(attempt, fields)).toEqual(expected);
});

it.each([
  ["Failed to parse input at pos 3: x", CALL, "server"],
  ["Failed to parse input at pos 3: x", undefined, "unknown"],
  ["Failed to parse input at pos 3: x", "<tool_call>{oops", "model"],
  ["Error: Jinja Exception: roles must alternate", undefined, "template"],
  ["Failed to parse tool call arguments as JSON", undefined, "client"],
  ["Unknown argument ensure_ascii for function tojson at row 7, column 52", undefined, "unknown"],
  ["Something new", undefined, "unknown"],
])("a 500 that says %s, on %j, is blamed on: %s", (message, raw, layer) => {
  expect(verdict({ raw, failure: { kind: "status", status: 500, message } }, { all: true })).toContain(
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
    expect(verdict(attempt, { ...expectation, ...fields, all: true })).toContain(`expectation:${layer}`);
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

describe.each(Object.keys(WRITERS))("in %s, the raw output settles who", (format) => {
  const written = (...calls) => write(WRITERS[format], { calls }).output;
  const judged = (wrote, reply) => verdict({ raw: written(wrote), ...reply }, { format, recorded: true });
  const withArguments = (text) => ({ ...GOOD, calls: [{ ...GOOD.calls[0], arguments: text }] });

  it("altered a string, a type or a name", () => {
    expect(judged(TRAIN, withArguments('{"station":"Leide"}'))).toEqual(["fail", "arguments-altered:server"]);
    expect(judged(OVEN, replyCalling(call(OVEN.name, { celsius: "180" })))).toEqual([
      "fail",
      "arguments-schema:server",
    ]);
    expect(judged(TRAIN, replyCalling({ ...TRAIN, name: "next" }))).toEqual(["fail", "unknown-tool:server"]);
    expect(judged(TRAIN, replyCalling({ ...TRAIN, name: "next_train<|channel|>commentary" }))).toEqual([
      "fail",
      "marker-leak:server",
    ]);
  });

  it("broke or lost the arguments", () => {
    expect(judged(TRAIN, withArguments("{"))).toEqual(["fail", "arguments-invalid-json:server"]);
    expect(judged(TRAIN, {})).toEqual(["fail", "empty-reply:server"]);
  });

  it("left out an argument or made up a tool", () => {
    expect(judged(call(TRAIN.name), replyCalling(call(TRAIN.name)))).toEqual([
      "fail",
      "arguments-schema:model",
    ]);
    expect(judged(call("fly"), replyCalling(call("fly")))).toEqual(["fail", "unknown-tool:model"]);
  });

  if (WRITERS[format].think)
    it("left the thinking in the content, unless a flag asked for that", () => {
      const { output: raw, thinkingOpen } = write(WRITERS[format], { reasoning: "Hm.", content: "Hi." });
      const under = (...serverArgs) =>
        verdict(
          { raw, content: raw },
          { format, recorded: true, thinking_open: thinkingOpen, observed: { serverArgs } },
        );
      expect(under()).toEqual(["fail", "reasoning-in-content:server"]);
      expect(under("--reasoning-format", "none")).toEqual(["pass"]);
    });
});

const tool = (parameters) => ({ tools: [{ type: "function", function: { name: TRAIN.name, parameters } }] });
const THINKS = { content: "<think>Hm.</think>Hi." };

it.each([
  ["thinking with --reasoning off", THINKS, { observed: { serverArgs: ["--reasoning", "off"] } }, ["pass"]],
  [
    "thinking with a budget of 0",
    THINKS,
    { observed: { serverArgs: ["--reasoning-budget", "0"] } },
    ["pass"],
  ],
  [
    "thinking from a llama-server whose flags are not known",
    THINKS,
    { observed: { template: "<think>" } },
    ["pass", "reasoning-in-content:unknown?"],
  ],
  [
    "a marker that the user asked about",
    { content: "<|im_end|> ends a turn." },
    { request: { messages: [{ role: "user", content: "What is <|im_end|>?" }] } },
    ["pass"],
  ],
  ["HTML that looks like a marker", { content: "<s>old</s>" }, {}, ["pass"]],
  [
    "stop after a forced call",
    { ...GOOD, finishReason: "stop" },
    { request: { tool_choice: "required" } },
    ["pass"],
  ],
  [
    "tool_calls without a call",
    { content: "Hi", finishReason: "tool_calls" },
    {},
    ["fail", "finish-reason:server"],
  ],
  [
    "stop at the token cap",
    { content: "Hi", completionTokens: 9 },
    { request: { max_tokens: 9 } },
    ["pass", "finish-reason:server?"],
  ],
  [
    "a call under tool_choice none",
    GOOD,
    { request: { tool_choice: "none" } },
    ["fail", "tool-choice-ignored:server"],
  ],
  [
    "text where a call is required",
    { content: "Hi" },
    { request: { tool_choice: "required" } },
    ["fail", "tool-choice-ignored:server"],
  ],
  [
    "a required call that thinking left no room for",
    { reasoning: "Hm", finishReason: "length" },
    { request: { tool_choice: "required" } },
    ["pass", "output-cut:unknown?"],
  ],
  [
    "arguments that the limit cut",
    { calls: [{ ...GOOD.calls[0], arguments: '{"sta' }], finishReason: "length" },
    {},
    ["pass", "output-cut:unknown?"],
  ],
  [
    "values that fit in spite of JavaScript",
    replyCalling(call(TRAIN.name, { a: "Öl", b: 19.99, c: "a-b" })),
    {
      request: tool({
        properties: {
          a: { pattern: "^\\p{L}+$" },
          b: { multipleOf: 0.01 },
          c: { pattern: "^a\\-b$" },
          constructor: { type: "string" },
        },
      }),
    },
    ["pass"],
  ],
  [
    "a prefilled think tag",
    THINKS,
    {
      request: {
        messages: [
          { role: "user", content: "Go." },
          { role: "assistant", content: "<think>" },
        ],
      },
    },
    ["pass"],
  ],
  [
    "a model that writes about markers",
    { raw: "Mistral has [ARGS].", content: "Mistral has [ARGS]." },
    { format: "mistral", recorded: true },
    ["pass", "marker-leak:model?"],
  ],
  [
    "JSON that was asked for",
    { content: '{"name":"next_train","parameters":{}}' },
    { request: { response_format: { type: "json_object" } } },
    ["pass"],
  ],
  [
    "a required call that the limit cut",
    { content: '<tool_call>{"na', finishReason: "length" },
    { request: { tool_choice: "required" } },
    ["pass", "output-cut:unknown?"],
  ],
  [
    "a call that allowed_tools leaves out",
    GOOD,
    {
      request: {
        tool_choice: { type: "allowed_tools", allowed_tools: { tools: [{ function: { name: OVEN.name } }] } },
      },
    },
    ["fail", "tool-choice-ignored:server"],
  ],
  [
    "a Qwen call without its first tag",
    { content: "Let me see.\n<function=next_train>\n</function>" },
    {},
    ["fail", "call-in-content:unknown"],
  ],
  [
    "a sentence about markers",
    { content: "R1 ends with </think> and ChatML with <|im_end|>." },
    {},
    ["pass", "reasoning-in-content:unknown?"],
  ],
  ["a Python session", { content: "Try:\n>>>next_train\n{}\nand see." }, {}, ["pass"]],
  [
    "a draft 7 tuple",
    GOOD,
    { request: tool({ properties: { a: { items: [{ type: "string" }] } } }) },
    ["pass"],
  ],
  [
    "a type that does not exist",
    GOOD,
    { request: tool({ type: "dict" }) },
    ["fail", "invalid-tool-schema:client"],
  ],
  [
    "a schema that the server refuses",
    { failure: { kind: "status", status: 400, message: "JSON schema conversion failed" } },
    {},
    ["fail", "schema-unsupported:server"],
  ],
])("%s", (_, attempt, fields, expected) => {
  expect(verdict(attempt, fields)).toEqual(expected);
});

it("fails a case on a 500, even when the case expects its output to be malformed", () => {
  const failure = { kind: "status", status: 500, message: "Failed to parse input at pos 0: <tool_call>{" };
  expect(
    verdict(
      { failure },
      { format: "hermes", output: "<tool_call>{", expect: { findings: ["malformed-output"] } },
    )[0],
  ).toBe("fail");
});
