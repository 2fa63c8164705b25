// Replies as other servers write them. Where an official SDK reads one, it must not fail here.
import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { afterAll, describe, expect, it } from "vitest";
import { MESSAGE, RESPONSE } from "../apis/events.js";
import { call, calling, judgeAll, judgeLast, lastBrief, result, user } from "../assert/exchanges.js";
import { cleanUp } from "../support/cli.js";
import { APIS, CALL, chunk, entry, judgeEntries, outcome, outcomesOf, SOUND } from "./support.js";

afterAll(cleanUp);

const READERS = {
  chat: (options, request) => new OpenAI(options).chat.completions.stream(request).finalChatCompletion(),
  messages: (options, request) => new Anthropic(options).messages.stream(request).finalMessage(),
  responses: (options, request) => new OpenAI(options).responses.stream(request).finalResponse(),
  async ollama({ baseURL, fetch }, request) {
    for await (const part of await new Ollama({ host: baseURL, fetch }).chat(request)) if (part.done) return;
  },
};

function sdkReads(api, changes) {
  const { request, reply, type } = { ...SOUND[api], ...changes };
  const fetch = async () => new Response(reply, { headers: { "content-type": type } });
  const options = { apiKey: "none", baseURL: "http://127.0.0.1:1", fetch, logLevel: "off" };
  return READERS[api](options, structuredClone(request)).then(
    () => true,
    () => false,
  );
}

const both = async (api, changes) => [
  await sdkReads(api, changes),
  ...(await outcomesOf(entry(api, changes))),
];

describe.each(APIS)("a stream of %s", (api) => {
  const { reply, request } = SOUND[api];

  it.each(["text/plain", "application/json"])("under the content type %s is a warning", async (type) => {
    expect(await both(api, { type })).toEqual([true, "endpoint-dialect:server?"]);
  });

  it("under another content type is an error where the client asked for none", async () => {
    const unasked = entry(api, { type: "application/json", request: { ...request, stream: false } });
    expect(await outcomesOf(unasked)).toEqual(["server-error:server"]);
  });

  it.each(api === "ollama" ? ["\r\n"] : ["\r\n", "\r"])("with the line end %j passes", async (end) => {
    expect(await both(api, { reply: reply.replaceAll("\n", end) })).toEqual([true, "pass"]);
  });
});

describe("a chat stream", () => {
  const { reply } = SOUND.chat;

  it.each([
    ["named events", reply.replaceAll("data: {", "event: chunk\ndata: {"), true, "pass"],
    ["a space after [DONE]", reply.replace("[DONE]", "[DONE] "), true, "pass"],
    ["text after [DONE]", `${reply}data: bye\n\n`, true, "pass"],
    ["no blank line after [DONE]", reply.slice(0, -1), true, "stream-unterminated:server?"],
    ["no finish reason", reply.replace('"tool_calls"}', "null}"), false, "stream-unterminated:server"],
    ["no role", reply.replace('"role":"assistant"', ""), false, "endpoint-dialect:server?"],
    ["no type on a call", reply.replace('"type":"function",', ""), false, "endpoint-dialect:server?"],
  ])("with %s", async (_, changed, ...expected) => {
    expect(await both("chat", { reply: changed })).toEqual(expected);
  });
});

describe("several choices", () => {
  const withCall = (changes) => ({ ...CALL, function: { ...CALL.function, ...changes } });
  const whole = (n, second, finish_reason = "tool_calls") => {
    const choices = [
      { index: 0, message: { tool_calls: [CALL] }, finish_reason: "tool_calls" },
      { index: 1, message: { tool_calls: [second] }, finish_reason },
    ];
    const request = { ...SOUND.chat.request, stream: false, n };
    return entry("chat", { request, type: "application/json", reply: JSON.stringify({ choices }) });
  };
  const streamed = (second) => {
    const calls = [CALL, second].map((each, at) =>
      chunk({ role: "assistant", tool_calls: [{ index: 0, ...each }] }, null, at),
    );
    const reply = [...calls, chunk({}, "tool_calls", 1), chunk({}, "tool_calls"), "data: [DONE]\n\n"].join(
      "",
    );
    return entry("chat", { request: { ...SOUND.chat.request, n: 2 }, reply });
  };

  it("are each judged, and a finding names its choice", async () => {
    const unknown = withCall({ name: "nope" });
    const run = await judgeEntries([whole(2, CALL), streamed(CALL), whole(2, unknown), streamed(unknown)]);
    expect(run.outcomes).toEqual(["pass", "pass", "unknown-tool:unknown", "unknown-tool:unknown"]);
    expect(run.results.slice(2).map(({ findings }) => findings[0].attempts)).toEqual([
      ["whole, choice 2"],
      ["streamed, choice 2"],
    ]);
  });

  it("each have their own finish reason", async () => {
    const [cut] = await outcomesOf(whole(2, withCall({ arguments: '{"text":' }), "length"));
    expect(cut).toMatch(/^output-cut/);
  });

  it("get a note where the request asked for one", async () => {
    const { results } = await judgeEntries([whole(undefined, CALL), whole(2, CALL)]);
    expect(results.map(({ reason }) => /Not judged: 1 choice/.test(reason))).toEqual([true, false]);
  });
});

describe("reasoning_details", () => {
  const reasoning_details = [
    { type: "reasoning.summary", summary: "Look it " },
    { type: "reasoning.text", text: "up first." },
    { type: "reasoning.encrypted", data: "AAAA" },
  ];

  it("are read as reasoning, and once where the server also sends reasoning", () => {
    const replies = [{ reasoning_details }, { reasoning_details, reasoning: "Look it up first." }];
    for (const reply of replies) {
      const judged = judgeLast({ reply: { ...reply, content: "Done." } });
      expect([outcome(judged), judged.reply.reasoning_content]).toEqual(["pass", "Look it up first."]);
    }
  });

  it("count as sent back", () => {
    const reply = { ...calling(call("a")), reasoning_details };
    const template = "{{ message.reasoning_content }}";
    const after = (sent) =>
      outcome(
        judgeAll([
          { reply, template },
          { messages: [user("Go."), sent, result("a")], template },
        ])[1],
      );
    expect([after(reply), after(calling(call("a")))]).toEqual(["pass", "reasoning-dropped:client?"]);
  });
});

it("a refusal is an answer, to which no format applies", async () => {
  const content = [{ type: "refusal", refusal: "No." }];
  const request = { response_format: { type: "json_object" } };
  expect([lastBrief({ reply: { content }, request }), lastBrief({ reply: { content: [] } })]).toEqual([
    [],
    ["empty-reply:unknown"],
  ]);
  const whole = (api, asked, body) =>
    entry(api, {
      request: { ...SOUND[api].request, stream: false, ...asked },
      type: "application/json",
      reply: JSON.stringify(body),
    });
  const format = { type: "json_schema", name: "a", schema: { type: "object" } };
  const responding = (parts) =>
    whole("responses", { text: { format } }, { ...RESPONSE, output: [{ type: "message", content: parts }] });
  const stopping = (stop_reason) =>
    whole(
      "messages",
      { output_config: { format } },
      { ...MESSAGE, content: [{ type: "text", text: "No." }], stop_reason },
    );
  expect(
    await outcomesOf(
      responding(content),
      stopping("refusal"),
      responding([{ type: "output_text", text: "No." }]),
      stopping("end_turn"),
    ),
  ).toEqual(["pass", "pass", "response-format-ignored:server", "response-format-ignored:server"]);
});
