import { describe, expect, it } from "vitest";
import { answer, call, calling, judgeLast, lastBrief, result, user } from "./exchanges.js";

const schema = { type: "object", properties: { total: { type: "integer" } }, required: ["total"] };
const format = (strict) => ({ response_format: { type: "json_schema", json_schema: { strict, schema } } });
const IGNORED = ["response-format-ignored:server"];
const FITTING = '{"total": 3}';

describe("an answer", () => {
  const answering = (content, more) => lastBrief({ request: format(), reply: answer(content), ...more });

  it("must be JSON that fits the schema", () => {
    expect(answering("Three.")).toEqual(IGNORED);
    expect(answering(`\`\`\`json\n${FITTING}\n\`\`\``)).toEqual(IGNORED);
    expect(answering('{"total": "3"}')).toEqual(IGNORED);
    expect(answering("Three.", { request: { response_format: { type: "json_object" } } })).toEqual(IGNORED);
    expect(answering(FITTING)).toEqual([]);
  });

  it("is the model's own if the schema is not strict", () => {
    expect(answering("{}", { request: format(false) })).toEqual(["response-format-ignored:model"]);
  });

  it("is checked in the other APIs too", () => {
    const message = (text) => ({
      path: "/v1/messages",
      request: { tools: undefined, output_config: { format: { type: "json_schema", schema } } },
      body: { content: [{ type: "text", text }], stop_reason: "end_turn" },
    });
    expect([lastBrief(message("{}")), lastBrief(message(FITTING))]).toEqual([IGNORED, []]);
  });

  it.each([
    ["was cut by a limit", '{"tot', { finish: "length" }],
    ["goes on from a prefill", "3}", { messages: [user("Go."), answer('{"total": ')] }],
    ["is a call", "", { reply: { ...calling(call("a")), content: "I will look." } }],
    ["is a refusal", "", { reply: { role: "assistant", refusal: "I cannot." } }],
    ["is asked for as text", "Three.", { request: { response_format: { type: "text" } } }],
    [
      "follows thinking that was to be kept",
      `<think>Hm.</think>${FITTING}`,
      { request: { ...format(), reasoning_format: "none" } },
    ],
  ])("is left alone if it %s", (_, content, more) => {
    expect(answering(content, more)).toEqual([]);
  });
});

describe("tools beside a format", () => {
  const thinking = (reasoning_content, more) =>
    lastBrief({ request: format(), reply: { ...answer(FITTING), reasoning_content }, ...more });

  it("are impossible to call if the model sets out to, and cannot", () => {
    expect(thinking("The total is in a file. I need to call the `read` tool.")).toEqual(IGNORED);
  });

  it("are impossible to call if tool_choice demands a call in vain", () => {
    const { findings } = judgeLast({
      request: { ...format(), tool_choice: "required" },
      reply: answer(FITTING),
    });
    expect(findings).toMatchObject([
      {
        code: "calls-impossible",
        remedies: [
          { code: "tools-before-format" },
          { kind: "adapter", args: ["--adapt", "tools-before-format"] },
        ],
      },
      { rule: "tool-choice-ignored", caused_by: { rule: "response-format-ignored" } },
    ]);
  });

  it.each([
    "",
    "There is no need to call read.",
    "I should call read. But the user has given the total.",
    "If it were missing, I should call read.",
    "I will use reading glasses.",
  ])("are left alone when the model thinks %j", (reasoning) => {
    expect(thinking(reasoning)).toEqual([]);
  });

  it("are left alone once a call has been made, or where none is allowed", () => {
    const messages = [user("Go."), calling(call("a")), result("a")];
    expect(thinking("I must call read.", { messages })).toEqual([]);
    expect(thinking("I must call read.", { request: { ...format(), tool_choice: "none" } })).toEqual([]);
  });
});
