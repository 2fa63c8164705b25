// Sound streams of both APIs, as their specifications describe them, for tests to spoil.

import { Judge } from "../../src/assert/judge.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { subjectOfExchange } from "../../src/traffic/subject.ts";

export const sse = (events) =>
  events
    .map(
      ({ unnamed, ...event }) =>
        `${unnamed ? "" : `event: ${event.type}\n`}data: ${JSON.stringify(event)}\n\n`,
    )
    .join("");

export const MESSAGE = {
  id: "msg_1",
  type: "message",
  role: "assistant",
  content: [
    { type: "thinking", thinking: "Hm.", signature: "s" },
    { type: "text", text: "Posting." },
    { type: "tool_use", id: "toolu_1", name: "post_note", input: { text: "hi" } },
  ],
  stop_reason: "tool_use",
  usage: { input_tokens: 9, output_tokens: 20 },
};

const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];

export const messageEvents = () =>
  structuredClone([
    { type: "message_start", message: { ...MESSAGE, content: [], stop_reason: null } },
    { type: "ping" },
    ...block(
      0,
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: "Hm." },
      { type: "signature_delta", signature: "s" },
    ),
    ...block(
      1,
      { type: "text", text: "" },
      ...["Post", "ing."].map((text) => ({ type: "text_delta", text })),
    ),
    ...block(
      2,
      { ...MESSAGE.content[2], input: {} },
      ...["", '{"text":', '"hi"}'].map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 20 } },
    { type: "message_stop" },
  ]);

export const RESPONSE = {
  id: "resp_1",
  object: "response",
  status: "completed",
  output: [
    { type: "reasoning", id: "rs_1", summary: [], content: [{ type: "reasoning_text", text: "Hm." }] },
    { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text: "Posting." }] },
    { type: "function_call", id: "fc_1", call_id: "call_1", name: "post_note", arguments: '{"text":"hi"}' },
  ],
  usage: { input_tokens: 9, output_tokens: 20, total_tokens: 29 },
};

function item(output_index, kind, deltas) {
  const done = RESPONSE.output[output_index];
  const at = { output_index, item_id: done.id, ...(done.content && { content_index: 0 }) };
  return [
    {
      type: "response.output_item.added",
      output_index,
      item: { ...done, ...(done.content ? { content: [] } : { arguments: "" }) },
    },
    ...(done.content ?? []).map((part) => ({
      type: "response.content_part.added",
      ...at,
      part: { ...part, text: "" },
    })),
    ...deltas.map((delta) => ({ type: `response.${kind}.delta`, ...at, delta })),
    { type: "response.output_item.done", output_index, item: done },
  ];
}

export const responseEvents = () =>
  JSON.parse(
    JSON.stringify([
      { type: "response.created", response: { ...RESPONSE, status: "in_progress", output: [], usage: null } },
      ...item(0, "reasoning_text", ["Hm."]),
      ...item(1, "output_text", ["Post", "ing."]),
      ...item(2, "function_call_arguments", ['{"text":', '"hi"}']),
      { type: "response.completed", response: RESPONSE },
    ]),
  );

/** An exchange whose reply is a list of events, or a whole body. */
export function exchangeOf(api, request, reply, evidence = {}) {
  const streamed = Array.isArray(reply);
  return {
    id: "exchange",
    path: `/v1/${api}`,
    request: { headers: {}, body: Buffer.from(JSON.stringify(request)) },
    response: {
      status: 200,
      headers: { "content-type": streamed ? "text/event-stream" : "application/json" },
      body: Buffer.from(streamed ? sse(reply) : JSON.stringify(reply)),
      chunks: [],
    },
    ending: "complete",
    ...evidence,
  };
}

export function judgedExchange(exchange, judge = new Judge(builtinFormats)) {
  const subject = subjectOfExchange(exchange, "file", builtinFormats);
  return judge.judge(subject, "recorded", subject.recorded);
}
