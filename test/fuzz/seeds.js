// Sound traffic of each API, and the files that hold it, for the fuzzer to start from.
import { CLIENTS } from "../apis/clients.js";
import { MESSAGE, messageEvents, RESPONSE, responseEvents } from "../apis/events.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { jsonText } from "./mutate.js";

export const RAW = `<think>Hm.</think>Posting.\n${noteCall("hi")}`;

const call = { id: "call_1", type: "function", function: { name: "post_note", arguments: '{"text":"hi"}' } };
const message = { role: "assistant", content: "Posting.", reasoning_content: "Hm.", tool_calls: [call] };
const timings = { prompt_ms: 1.5, predicted_ms: 2.5, predicted_n: 20 };
const chunk = (delta, finish_reason = null) => ({
  id: "chatcmpl-1",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});

export const TRAFFIC = {
  "chat/completions": {
    request: {
      ...NOTE_REQUEST,
      messages: [...NOTE_REQUEST.messages, message, { role: "tool", tool_call_id: "call_1", content: "ok" }],
      ...{
        max_tokens: 99,
        n: 1,
        stop: ["END"],
        tool_choice: "auto",
        chat_template_kwargs: { builtin_tools: [] },
      },
    },
    whole: {
      id: "chatcmpl-1",
      object: "chat.completion",
      choices: [{ index: 0, message, finish_reason: "tool_calls" }],
      usage: { completion_tokens: 20 },
      timings,
      __verbose: { content: RAW, prompt: "Post it.", tokens: [1, 2] },
    },
    events: [
      chunk({ content: "Posting." }),
      chunk({ tool_calls: [{ index: 0, ...call }] }),
      { ...chunk({}, "tool_calls"), timings },
    ],
  },
  messages: {
    request: CLIENTS.messages.request(
      "Go.",
      CLIENTS.messages.answer(MESSAGE, [{ type: "text", text: "ok" }]),
      { tool_choice: { type: "tool", name: "post_note" } },
    ),
    whole: MESSAGE,
    events: messageEvents(),
  },
  responses: {
    request: CLIENTS.responses.request("Go.", CLIENTS.responses.answer(RESPONSE, "ok"), {
      max_output_tokens: 99,
      text: { format: { type: "text" } },
    }),
    whole: RESPONSE,
    events: responseEvents(),
  },
};

export const streamOf = (events) =>
  [events]
    .flat()
    .map(
      (event) =>
        `${typeof event?.type === "string" ? `event: ${event.type}\n` : ""}data: ${jsonText(event)}\n\n`,
    )
    .join("");

/** Each API whole and streamed, as `[path, request, content type, reply]`. */
export const wireOf = (traffic) =>
  Object.entries(traffic).flatMap(([route, each]) => [
    [`/v1/${route}`, jsonText(each?.request), "application/json", jsonText(each?.whole)],
    [
      `/v1/${route}`,
      jsonText({ ...each?.request, stream: true }),
      "text/event-stream",
      streamOf(each?.events),
    ],
  ]);

export const harOf = (wire) => ({
  log: {
    entries: wire.map(([path, request, mimeType, text]) => ({
      time: 5,
      request: { method: "POST", url: `http://localhost${path}`, headers: [], postData: { text: request } },
      response: { status: 200, headers: [{ name: "Content-Type", value: mimeType }], content: { text } },
    })),
  },
});

export const flowsOf = (wire) =>
  wire.map(([path, request, type, content]) => ({
    request: { method: "POST", path, headers: [], content: request, timestamp_start: 1.5 },
    response: { status_code: 200, headers: [["content-type", type]], content, timestamp_end: 2.5 },
    error: null,
  }));

/** As text with one character a byte. */
export function tnetstring(value) {
  const framed = (payload, type) => `${payload.length}:${payload}${type}`;
  if (typeof value === "string") return framed(Buffer.from(value).toString("latin1"), ",");
  if (typeof value === "number") return framed(String(value), "^");
  if (typeof value === "boolean") return framed(String(value), "!");
  if (value === null || value === undefined) return "0:~";
  if (Array.isArray(value)) return framed(value.map(tnetstring).join(""), "]");
  return framed(Object.entries(value).flat().map(tnetstring).join(""), "}");
}

/** The lines of a verbose log that matter, in the order of build 9222. */
export const logOf = (wire) =>
  wire
    .flatMap(([path, request, type, reply], task) => {
      const slot = (step, text) => `slot ${step}: id  0 | task ${task} | ${text}`;
      const pieces = [...RAW.match(/.{1,6}/gs).slice(0, 18), RAW.slice(108), ""];
      const streamed = type === "text/event-stream";
      return [
        slot("launch_slot_", "processing task"),
        ...pieces.map((piece, at) =>
          slot("process_toke", `n_decoded = ${at + 1}, n_remaining = -1, next token: ${at} '${piece}'`),
        ),
        slot("process_toke", "stopped by EOS"),
        slot("print_timing", "\nprompt eval time = 1.50 ms\n       eval time = 2.50 ms"),
        slot("release", "stop processing"),
        `srv  log_server_r: done request: POST ${path} 127.0.0.1 200`,
        `srv  log_server_r: request:  ${request}`,
        `srv  log_server_r: response: ${streamed ? "" : reply}`,
        ...(streamed ? [`srv    operator(): http: streamed chunk: ${reply}`] : []),
      ];
    })
    .map((line) => `0.01.000.000 D ${line}\n`)
    .join("");
