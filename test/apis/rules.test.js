// The rules on the Messages and Responses APIs. The official SDKs are the second opinion on each stream.
import { afterAll, describe, expect, it } from "vitest";
import { dialectOfRoute } from "../../src/apis/dialects.ts";
import { Judge } from "../../src/assert/judge.ts";
import { parseCase } from "../../src/cases/load.ts";
import { promote } from "../../src/cases/promote.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { decideForExchange } from "../../src/recorder/repair/decide.ts";
import { brief, cleanUp, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { mockServer, noteCall } from "../support/traffic.js";
import { anthropic, CLIENTS, NOTE, openai } from "./clients.js";
import {
  exchangeOf,
  judgedExchange,
  MESSAGE,
  messageEvents,
  RESPONSE,
  responseEvents,
  sse,
} from "./events.js";

afterAll(cleanUp);

const REPLY = {
  role: "assistant",
  content: "Posting.",
  reasoning_content: "Hm.",
  tool_calls: [
    { id: expect.any(String), type: "function", function: { name: "post_note", arguments: '{"text":"hi"}' } },
  ],
};
const WHOLE = { messages: MESSAGE, responses: RESPONSE };
const EVENTS = { messages: messageEvents, responses: responseEvents };

const judged = (api, reply, { turns, members, ...evidence } = {}) =>
  judgedExchange(exchangeOf(api, CLIENTS[api].request("Go.", turns, members), reply, evidence));

/** Whether the SDK's own stream helper arrives at the reply. */
async function sdkReads(api, events) {
  const { url, close } = await mockServer((_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).end(sse(events)),
  );
  const request = CLIENTS[api].request("Go.");
  try {
    if (api === "responses")
      return (await openai(url).responses.stream(request).finalResponse()).status === "completed";
    const blocks = [];
    const stream = anthropic(url)
      .messages.stream(request)
      .on("contentBlock", (block) => blocks.push(block));
    const { content } = await stream.finalMessage();
    expect([content, blocks]).toEqual([MESSAGE.content, MESSAGE.content]);
    return true;
  } catch {
    return false;
  } finally {
    close();
  }
}

const without = (type, member) => (events) =>
  events.flatMap((event) =>
    event.type.endsWith(type) ? (member ? { ...event, [member]: undefined } : []) : event,
  );
const changing = (type, change) => (events) => {
  change(events.findLast((event) => event.type.endsWith(type)));
  return events;
};
const repeating = (index) => (events) => events.toSpliced(index + 1, 0, events[index]);

describe.each(["messages", "responses"])("a correct reply of the %s API", (api) => {
  it("is the same whole and streamed, draws no finding, and is read by the SDK", async () => {
    for (const reply of [WHOLE[api], EVENTS[api]()])
      expect(judged(api, reply)).toMatchObject({ status: "pass", findings: [], reply: REPLY });
    expect(await sdkReads(api, EVENTS[api]())).toBe(true);
  });

  it("has a step for each event, with what had arrived by then", () => {
    const [steps] = judged(api, EVENTS[api]()).detail.streams;
    expect(steps.map(({ event }) => event)).toEqual(EVENTS[api]().map(({ type }) => type));
    expect([
      ...new Set(steps.map(({ reasoning, content, calls }) => [reasoning, content, ...calls].join())),
    ]).toEqual(["0,0", "3,0", "3,4", "3,8", "3,8,0", "3,8,8", "3,8,13"]);
  });

  it("may hold events of kinds that came later", () => {
    const events = EVENTS[api]().toSpliced(2, 0, { type: api === "messages" ? "news" : "response.news" });
    expect(judged(api, events).findings).toEqual([]);
  });

  it("is not judged where the client left before its end", () => {
    expect(judged(api, EVENTS[api]().slice(0, -3), { ending: "client-abort" }).status).toBe("skip");
  });
});

const [ERROR, WARNING] = ["endpoint-dialect:server", "endpoint-dialect:server?"];

describe("a stream that the SDK cannot read", () => {
  it.each([
    ["messages", /begin with message_start/, ERROR, without("message_start")],
    ["messages", /message_start comes twice/, ERROR, repeating(0)],
    [
      "messages",
      /lacks content or usage/,
      ERROR,
      changing("message_start", ({ message }) => delete message.usage),
    ],
    ["messages", /message_delta has no usage/, ERROR, without("message_delta", "usage")],
    ["messages", /no event: line/, ERROR, (events) => events.map((event) => ({ ...event, unnamed: true }))],
    ["messages", /Block 2 starts twice.*second call/, ERROR, repeating(10)],
    ["messages", /block of another type/, ERROR, (events) => events.with(7, { ...events[7], index: 0 })],
    [
      "messages",
      /index 3, where 2/,
      ERROR,
      (events) => events.map((event) => (event.index === 2 ? { ...event, index: 3 } : event)),
    ],
    [
      "messages",
      /starts before the one before/,
      WARNING,
      (events) => events.toSpliced(5, 2, events[6], events[5]),
    ],
    ["messages", /never gets its content_block_stop/, WARNING, (events) => events.toSpliced(-3, 1)],
    ["messages", /without a complete message_stop/, "stream-unterminated:server", without("message_stop")],
    [
      "messages",
      /Overloaded/,
      "stream-error:unknown",
      (events) => events.with(7, { type: "error", error: { message: "Overloaded" } }),
    ],
    [
      "responses",
      /lacks the output list/,
      WARNING,
      changing("created", ({ response }) => delete response.output),
    ],
    ["responses", /lacks response.created/, WARNING, without("created")],
    ["responses", /lacks output_index\.$/, WARNING, without("delta", "output_index")],
    ["responses", /lacks content_index\.$/, WARNING, without("text.delta", "content_index")],
    ["responses", /adds the part of a reasoning item/, WARNING, (events) => events.toSpliced(2, 1)],
    ["responses", /lacks an item's response.output_item.added/, WARNING, (events) => events.toSpliced(10, 1)],
    [
      "responses",
      /without a complete response.completed/,
      "stream-unterminated:server",
      without("completed"),
    ],
    [
      "responses",
      /Broken/,
      "stream-error:unknown",
      (events) => events.with(-1, { type: "error", message: "Broken" }),
    ],
    [
      "responses",
      /Broken/,
      "stream-error:unknown",
      (events) =>
        events.with(-1, {
          type: "response.failed",
          response: { output: [], status: "failed", error: { message: "Broken" } },
        }),
    ],
  ])("on %s draws %s", async (api, message, finding, spoil) => {
    const events = spoil(EVENTS[api]());
    const result = judged(api, events);
    expect([brief(result), result.findings[0].message]).toEqual([[finding], expect.stringMatching(message)]);
    if (!finding.startsWith("stream-error")) expect(result.reply).toEqual(REPLY);
    expect(await sdkReads(api, events)).toBe(false);
  });
});

describe("a response whose events contradict each other", () => {
  it.each([
    [/never gets its response.output_item.done/, ERROR, (events) => events.toSpliced(-2, 1)],
    [
      /is not that of the response.output_item.done/,
      ERROR,
      changing("completed", ({ response }) => response.output.splice(1, 1)),
    ],
    [
      /output_index is not that of its item/,
      ERROR,
      (events) => events.with(11, { ...events[11], output_index: 0 }),
    ],
    [/deltas do not add up/, WARNING, (events) => events.toSpliced(8, 1)],
  ])("draws %s", (message, finding, spoil) => {
    const result = judged("responses", spoil(responseEvents()));
    expect([brief(result), result.findings[0].message]).toEqual([[finding], expect.stringMatching(message)]);
  });
});

const withCall = (members) => ({ ...RESPONSE, output: [{ ...RESPONSE.output[2], ...members }] });
const [use, call] = [MESSAGE.content[2], RESPONSE.output[2]];
const useAs = (id) => ({ role: "assistant", content: [{ ...use, id }] });
const resultFor = (id, ...more) => ({
  role: "user",
  content: [{ type: "tool_result", tool_use_id: id, content: "ok" }, ...more],
});
const outputFor = (call_id) => ({ type: "function_call_output", call_id, output: "ok" });
const REMINDER = { type: "text", text: "A reminder." };
const PATCH = { type: "custom", name: "apply_patch" };

describe("the other rules", () => {
  it.each([
    ["messages", "finish-reason:server", { ...MESSAGE, stop_reason: "end_turn" }],
    ["messages", "call-id-missing:server", { ...MESSAGE, content: [{ ...use, id: "" }] }],
    ["messages", ERROR, { ...MESSAGE, content: [{ ...use, input: '{"text":"hi"}' }] }],
    ["messages", "tool-choice-ignored:server", MESSAGE, { members: { tool_choice: { type: "none" } } }],
    [
      "messages",
      "tool-choice-ignored:server",
      MESSAGE,
      { members: { tool_choice: { type: "tool", name: "other" } } },
    ],
    [
      "messages",
      "parallel-calls-ignored:server",
      { ...MESSAGE, content: [use, { ...use, id: "b" }] },
      { members: { tool_choice: { type: "auto", disable_parallel_tool_use: true } } },
    ],
    ["messages", "orphan-tool-result:client", MESSAGE, { turns: [resultFor("a")] }],
    [
      "messages",
      "missing-tool-result:client",
      MESSAGE,
      { turns: [useAs("a"), { role: "user", content: "Stop." }] },
    ],
    [
      "messages",
      "invalid-tool-schema:client",
      MESSAGE,
      { members: { tools: [{ name: "post_note", input_schema: { type: "text" } }] } },
    ],
    ["messages", "server-error:server", { choices: [] }],
    ["responses", "arguments-not-string:server", withCall({ arguments: { text: "hi" } })],
    ["responses", "arguments-schema:unknown", withCall({ arguments: "{}" })],
    ["responses", "unknown-tool:unknown", withCall({ name: "other" })],
    ["responses", "call-id-duplicate:server", RESPONSE, { turns: [call, outputFor("call_1")] }],
    ["responses", "orphan-tool-result:client", RESPONSE, { turns: [outputFor("a")] }],
    [
      "responses",
      "history-arguments-invalid:client",
      RESPONSE,
      { turns: [{ ...call, call_id: "a", arguments: "{" }, outputFor("a")] },
    ],
  ])("on %s find %s", (api, finding, reply, options) => {
    expect(brief(judged(api, reply, options))).toEqual([finding]);
  });

  it.each([
    ["text after a result", "messages", MESSAGE, { turns: [useAs("a"), resultFor("a", REMINDER)] }],
    [
      "one turn in several messages",
      "messages",
      MESSAGE,
      { turns: [useAs("a"), useAs("b"), resultFor("a", REMINDER), resultFor("b")] },
    ],
    [
      "a tool that the server runs",
      "messages",
      {
        ...MESSAGE,
        stop_reason: "pause_turn",
        content: [{ ...use, type: "server_tool_use", name: "web_search" }],
      },
      {
        members: {
          tools: [{ type: "web_search_20250305", name: "web_search" }],
          tool_choice: { type: "any" },
        },
      },
    ],
    [
      "a call with no arguments",
      "messages",
      messageEvents().toSpliced(12, 2),
      { members: { tools: [{ name: "post_note", input_schema: {} }] } },
    ],
    [
      "a result for a stored call",
      "responses",
      RESPONSE,
      { turns: [outputFor("a")], members: { previous_response_id: "resp_0" } },
    ],
    [
      "a message between a call and its result",
      "responses",
      RESPONSE,
      { turns: [{ ...call, call_id: "a" }, { role: "user", content: "See." }, outputFor("a")] },
    ],
    [
      "a custom tool",
      "responses",
      withCall({ type: "custom_tool_call", name: "apply_patch", input: "*** x" }),
      { members: { tools: [PATCH] } },
    ],
    [
      "a namespace",
      "responses",
      RESPONSE,
      { members: { tools: [{ type: "namespace", name: "notes", tools: [{ type: "function", ...NOTE }] }] } },
    ],
    [
      "one name in two namespaces",
      "responses",
      RESPONSE,
      {
        members: {
          tools: [{ required: ["other"] }, NOTE.parameters].map((parameters, index) => ({
            type: "namespace",
            name: `n${index}`,
            tools: [{ type: "function", name: NOTE.name, parameters }],
          })),
        },
      },
    ],
    [
      "a built-in call",
      "responses",
      withCall({ type: "local_shell_call" }),
      { members: { tool_choice: "required" } },
    ],
    [
      "a last event that does not repeat the output",
      "responses",
      changing("completed", ({ response }) => response.output.splice(0))(responseEvents()),
    ],
    [
      "JSON that was asked for",
      "responses",
      {
        ...RESPONSE,
        output: [{ type: "message", content: [{ text: '{"name":"post_note","parameters":{"text":"a"}}' }] }],
      },
      { members: { text: { format: { type: "json_object" } } } },
    ],
  ])("accept %s", (_, api, reply, options) => {
    expect(judged(api, reply, options)).toMatchObject({ status: "pass", findings: [] });
  });

  it("do not blame the template for what the server's conversion lost", () => {
    const prompt = `You post. Be brief. ${JSON.stringify(NOTE)} Go. post_note text hi A reminder. ok`;
    const moved = judged("messages", MESSAGE, { turns: [useAs("a"), resultFor("a", REMINDER)], prompt });
    const dropped = judged("responses", RESPONSE, {
      members: { tools: [PATCH, { type: "function", ...NOTE }] },
      prompt,
    });
    expect([moved, dropped].map(brief)).toEqual([["prompt-mismatch:server?"], ["prompt-mismatch:server"]]);
    expect(dropped.findings[0].evidence.quotes[0].text).toBe("apply_patch");
    expect(brief(judged("responses", RESPONSE, { prompt: "Go." }))).toEqual(["prompt-mismatch:template"]);
  });

  it("do not blame the model for a response that a limit may have cut short", () => {
    const reply = withCall({ arguments: '{"text":"h' });
    const raw = { text: noteCall("hi").split("i\n")[0] };
    const under = (n_ctx) => ({
      raw,
      server: { props: { chat_template: TEST_TEMPLATE, default_generation_settings: { n_ctx } } },
    });
    expect(brief(judged("responses", reply, under(4096)))).toEqual([
      "malformed-output:unknown",
      "arguments-invalid-json:unknown",
    ]);
    expect(brief(judged("responses", reply, under(29)))).toEqual([
      "context-overflow:server",
      "output-cut:unknown?",
      "arguments-invalid-json:client?",
      "finish-reason:server",
    ]);
  });
});

it("follows previous_response_id, and marks a case that depends on it", () => {
  const judge = new Judge(builtinFormats);
  judgedExchange({ ...exchangeOf("responses", { input: "Go." }, RESPONSE), id: "first" }, judge);
  const next = exchangeOf(
    "responses",
    { previous_response_id: "resp_1", input: [outputFor("call_1")] },
    RESPONSE,
  );
  expect(judgedExchange(next, judge)).toMatchObject({ conversation: "first", turn: 2 });
  expect(promote(next, "file", builtinFormats).review).toMatch(/only its server holds/);
});

it("repairs a call that was left in a message, and advises that", () => {
  const reply = { ...MESSAGE, stop_reason: "end_turn", content: [{ type: "text", text: noteCall("hi") }] };
  const exchange = exchangeOf("messages", CLIENTS.messages.request("Go."), reply, {
    raw: { text: noteCall("hi") },
  });
  expect(decideForExchange(exchange, builtinFormats).reply).toMatchObject({
    content: "",
    calls: [{ name: "post_note", arguments: '{"text":"hi"}' }],
  });
  expect(judgedExchange(exchange).findings[0]).toMatchObject({
    rule: "call-in-content",
    next: expect.stringContaining("--repair"),
  });
});

it("tells these APIs' routes from their neighbours", () => {
  const paths = ["/v1/messages", "/upstream/m/v1/messages", "/responses", "/v1/responses/"];
  const others = [
    "/v1/messages/count_tokens",
    "/v1/threads/t/messages",
    "/mcp/messages/",
    "/survey/responses",
    "/v1/responses/compact",
  ];
  expect([...paths, ...others].flatMap((path) => dialectOfRoute("POST", path)?.api ?? [])).toEqual([
    "messages",
    "messages",
    "responses",
    "responses",
  ]);
});

it("refuses a case whose request is not of its API", () => {
  expect(() => parseCase("version: 1\napi: responses\nrequest: {messages: [{}]}", "a.yaml")).toThrow(
    /request.input: expected a text/,
  );
  expect(() => parseCase("version: 1\napi: messages\nrequest: {input: Go}", "a.yaml")).toThrow(
    /request.messages: expected a list/,
  );
});

it("reads both APIs from a HAR file", async () => {
  const entries = Object.entries(EVENTS).map(([api, events]) => ({
    request: {
      method: "POST",
      url: `http://localhost/v1/${api}?beta=true`,
      postData: { text: JSON.stringify(CLIENTS[api].request("Go.")) },
    },
    response: { status: 200, content: { mimeType: "text/event-stream", text: sse(events()) } },
  }));
  const run = await libraryResults(["a.har"], { cwd: scratch({ "a.har": { log: { entries } } }) });
  expect(run.results.map(({ status, reply }) => [status, reply])).toEqual([
    ["pass", REPLY],
    ["pass", REPLY],
  ]);
});

describe("a turn with several reasoning items", () => {
  const [first, ...rest] = RESPONSE.output;
  const second = { ...first, id: "rs_2", content: [{ type: "reasoning_text", text: "So it is." }] };
  const server = { props: { chat_template: "{{ message.reasoning_content }}" } };

  function findingsWhenSentBack(output) {
    const { request, answer } = CLIENTS.responses;
    const judge = new Judge(builtinFormats);
    const ask = (turns, given) =>
      judgedExchange(
        exchangeOf("responses", request("Go.", turns), { ...RESPONSE, output: given }, { server }),
        judge,
      );
    ask([], [first, second, ...rest]);
    return brief(ask(answer({ output }, "Posted."), [rest[0]]));
  }

  it("has been sent back only if all of them have", () => {
    expect(findingsWhenSentBack([first, second, ...rest])).toEqual([]);
    expect(findingsWhenSentBack([second, ...rest])).toEqual(["reasoning-dropped:client?"]);
  });
});
