import { describe, expect, it } from "vitest";
import { tellClientOfContext } from "../../src/assert/rules/context-overflow.ts";
import { promote } from "../../src/cases/promote.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { brief } from "../support/cli.js";
import { answer, call, calling, exchange, judgeLast, lastBrief, result, usage, user } from "./exchanges.js";

const OVERFLOW = ["context-overflow:server"];
const rows = (count, row = (index) => `Shelf ${index} holds ${index * 7} jars of plum jam.\n`) =>
  Array.from({ length: count }, (_, index) => row(index)).join("");
const reading = (content) => [user("Count them."), calling(call("a")), result("a", content)];

describe("a request that is refused for its size", () => {
  it.each([
    ["request (5210 tokens) exceeds the available context size (4096 tokens), try increasing it", 5210, 4096],
    ["This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.", 9000, 8192],
    ["prompt is too long: 210000 tokens > 200000 maximum", 210000, 200000],
    ["Context size has been exceeded.", undefined, undefined],
  ])("is known by %j", (error, promptTokens, contextSize) => {
    const { status, findings, usage: figures } = judgeLast({ error });
    expect(status).toBe("fail");
    expect(findings).toMatchObject([
      { rule: "context-overflow", code: "refused" },
      { rule: "request-refused", caused_by: { rule: "context-overflow" } },
    ]);
    expect(findings[0].params).toEqual({ promptTokens, contextSize });
    expect([figures.prompt_tokens, figures.context_size]).toEqual([promptTokens, contextSize]);
  });

  it("is not known by words that an error only quotes", () => {
    const error = "Failed to parse input at pos 3: the prompt is too long";
    expect(lastBrief({ error, status: 500 })).toEqual(["server-error:unknown"]);
  });

  it("makes a case that says that the puppet cannot show it", () => {
    const refused = exchange({ error: "Context size has been exceeded." });
    expect(promote(refused, "t", builtinFormats).review).toMatch(/size of the server's context/);
  });
});

describe("a template that finds no user message", () => {
  const failing = (messages) =>
    lastBrief({ messages, error: "no user query found in messages", status: 500 });

  it("shows a cut if a large request has one", () => {
    expect(failing(reading(rows(900)))).toEqual([...OVERFLOW, "server-error:server"]);
  });

  it("names the agent's own setting for the size", () => {
    const judged = (client) => tellClientOfContext({ subject: { client } }).text;
    expect(judged("codex")).toContain("model_context_window");
    expect(judged(undefined)).not.toContain("Its setting");
  });

  it("shows none if the request is small, or really lacks one", () => {
    expect(failing(reading(rows(9)))).toEqual(["server-error:unknown"]);
    expect(failing(reading(rows(900)).slice(1))).toEqual(["server-error:unknown"]);
    expect(failing([user(`<tool_response>${rows(900)}</tool_response>`)])).toEqual(["server-error:unknown"]);
  });
});

describe("a prompt that was cut in silence", () => {
  const counted = (content, tokens, more) =>
    lastBrief({ messages: reading(content), envelope: usage(tokens), ...more });
  const chinese = "仓库里的每一个货架都已经清点过了并且没有发现问题".repeat(850);

  it.each([
    ["English", rows(1600)],
    ["Chinese", chinese],
    ["Russian", rows(900, (index) => `На полке ${index} стоят банки с вареньем.\n`)],
  ])("is found in 60 kB of %s that count as 2050 tokens", (_, text) => {
    expect(counted(text, 2050)).toEqual(OVERFLOW);
  });

  it("is found in a history that has grown by small turns", () => {
    const turns = Array.from({ length: 200 }, (_, index) => [
      calling(call(`c${index}`, "read", { path: `${index}` })),
      result(`c${index}`, rows(10)),
    ]);
    expect(lastBrief({ messages: [user("Go."), ...turns.flat()], envelope: usage(4090) })).toEqual(OVERFLOW);
  });

  const image = {
    type: "image_url",
    image_url: { url: `data:image/png;base64,${"iVB+or/".repeat(50_000)}` },
  };
  it.each([
    ["a long prompt", rows(16_000), 170_000],
    ["Chinese at two characters a token", chinese, 10_000],
    ["Hindi", "गोदाम में सभी अलमारियों की गिनती हो चुकी है ".repeat(1500), 14_000],
    ["padding and rules", `${" ".repeat(200)}|${"=".repeat(200)}\n`.repeat(400), 2050],
    ["one endless word", "a".repeat(60_000), 2050],
    ["an image", [{ type: "text", text: "Here." }, image], 900],
    ["a count that is a placeholder", rows(1600), 0],
  ])("is not found in %s", (_, content, tokens) => {
    expect(counted(content, tokens)).toEqual([]);
  });

  it("is not found where the client asked for it, or the template dropped the thinking", () => {
    expect(counted(rows(1600), 2050, { request: { truncation: "auto" } })).toEqual([]);
    const messages = [user("Go."), answer(`<think>${rows(1600)}</think>Hi.`), user("And?")];
    expect(lastBrief({ messages, envelope: usage(300, 10, 0) })).toEqual([]);
  });

  it("is not found where the server counts only what was not cached", () => {
    const messages = [...reading(rows(1600)), calling(call("b")), result("b", rows(30))];
    expect(lastBrief({ messages, envelope: usage(400) })).toEqual([]);
    const counts = { input_tokens: 200, cache_creation_input_tokens: 17_000, output_tokens: 2 };
    const body = { content: [{ type: "text", text: "Hi" }], stop_reason: "end_turn", usage: counts };
    expect(lastBrief({ path: "/v1/messages", messages: [user(rows(1600))], body })).toEqual([]);
  });
});

describe("a reply that a limit ended", () => {
  const ended = (tokens, more) =>
    judgeLast({
      reply: answer(rows(8)),
      finish: "length",
      envelope: usage(4000, tokens),
      contextSize: 4096,
      ...more,
    });

  it("is an error if the limit was the context", () => {
    expect(ended(96).findings).toMatchObject([{ rule: "context-overflow", code: "reply-cut" }]);
    const body = { content: [{ type: "text", text: "Hi" }], stop_reason: "model_context_window_exceeded" };
    expect(lastBrief({ path: "/v1/messages", body })).toEqual(OVERFLOW);
  });

  it("is none if there was room, the request set the limit, or the model ended it", () => {
    expect(brief(ended(50))).toEqual([]);
    expect(brief(ended(96, { request: { max_tokens: 96 } }))).toEqual([]);
    expect(brief(ended(96, { finish: "stop" }))).toEqual([]);
  });
});
