// OpenAI's chat completions, whole and streamed.

import type { Transfer, WireMessage } from "../model/exchange.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from "../model/json.js";
import type { Attempt, Failure } from "../model/observation.js";
import type { Reply } from "../model/reply.js";
import { clip } from "../model/text.js";
import { bodyText } from "./body.js";
import { Assembler } from "./chat-assembler.js";
import { isEventStream, readEvents, type StreamEvent, stepOf } from "./event-stream.js";

export const CHAT_PATH = "/v1/chat/completions";

export function decodeRequest(request: WireMessage): JsonObject | undefined {
  const body = tryParseJson(bodyText(request) ?? "");
  return isObject(body) ? body : undefined;
}

export interface Decoded {
  attempt: Attempt;
  /** The members beside `choices`, such as `id` and `usage`. In a stream, the last of each. */
  envelope: JsonObject;
}

/** The message of an error body, or the body itself. */
export function errorMessage(text: string): string {
  const body = asObject(tryParseJson(text));
  return asString(asObject(body.error).message ?? body.error ?? body.message) || clip(text.trim(), 2000);
}

/** The reply in an assistant message, or in the deltas of one. */
export function assembleDeltas(message: Json | undefined, deltas: Json[]): Reply {
  const assembler = new Assembler();
  for (const choice of message ? [{ message }] : deltas.map((delta) => ({ delta })))
    assembler.add({ choices: [choice] });
  return assembler.reply;
}

function readEvent({ name, data }: StreamEvent, place: string, assembler: Assembler): Failure | undefined {
  // Events under other names, and empty ones, only keep the connection alive.
  if (data === "[DONE]" || !data.trim() || (name && name !== "message" && name !== "error")) return undefined;
  const chunk = tryParseJson(data);
  if (name === "error" || asObject(chunk).error || asObject(chunk).object === "error")
    return { kind: "stream", message: errorMessage(data) };
  if (!isObject(chunk)) return { kind: "body", message: `an event is not a JSON object: ${clip(data, 200)}` };
  assembler.add(chunk, place);
  return undefined;
}

function readStream(text: string, { response, ending }: Transfer, assembler: Assembler): Failure | undefined {
  const events = readEvents(text, response?.chunks);
  for (const [index, event] of events.entries()) {
    const failure = readEvent(event, `event ${index + 1}`, assembler);
    assembler.steps.push(stepOf(event, assembler.reply));
    if (failure) return failure;
  }
  if (assembler.reply.finishReason === "error")
    return { kind: "stream", message: 'its finish_reason is "error"' };
  const done = events.some(({ data }) => data === "[DONE]");
  const lack = !assembler.reply.finishReason ? "a finish_reason" : !done && "a complete [DONE] event";
  if (ending === "complete" && lack)
    assembler.breach("stream-unterminated", `The stream ends without ${lack}.`, text.slice(-200));
  return undefined;
}

function readWhole(text: string, assembler: Assembler): Failure | undefined {
  const body = asObject(tryParseJson(text));
  if (!Array.isArray(body.choices))
    return { kind: "body", message: `the body is no chat completion: ${errorMessage(text)}` };
  assembler.add(body);
  return undefined;
}

/** Never throws: whatever cannot be read becomes the attempt's failure. */
export function decodeReply(transfer: Transfer, request: JsonObject): Decoded {
  const { response, ending, error } = transfer;
  const streamed = response?.status === 200 ? isEventStream(response.headers) : request.stream === true;
  const attempt: Attempt = { mode: streamed ? "streamed" : "whole", reply: null };
  const assembler = new Assembler();
  const text = response && bodyText(response);
  if (response && response.status >= 300)
    attempt.failure = { kind: "status", status: response.status, message: errorMessage(text ?? "") };
  else if (text === undefined) attempt.failure = { kind: "body", message: "the body cannot be decompressed" };
  else if (text !== null && (streamed || ending === "complete")) {
    attempt.failure = streamed ? readStream(text, transfer, assembler) : readWhole(text, assembler);
    if (streamed || !attempt.failure) attempt.reply = assembler.reply;
  }
  // Clients hang up once they have the finish reason, without waiting for the stream's last bytes.
  const finished = Boolean(attempt.reply?.finishReason);
  if (ending === "server-error")
    attempt.failure ??= { kind: "connection", message: error ?? "connection lost" };
  else if (ending !== "complete" && !finished && !attempt.failure) attempt.aborted = true;
  const { breaches, steps, legacyCall, envelope } = assembler;
  const tokens = asObject(envelope.usage).completion_tokens ?? asObject(envelope.timings).predicted_n;
  return {
    attempt: {
      ...attempt,
      breaches,
      steps: streamed ? steps : undefined,
      legacyCall,
      completionTokens: typeof tokens === "number" ? tokens : undefined,
    },
    envelope,
  };
}

/** The request, asking for a whole reply or for a stream. */
export function withStream({ stream_options, ...request }: JsonObject, stream: boolean): JsonObject {
  return stream ? { ...request, stream, stream_options } : { ...request, stream };
}

/** The event stream that a server would have sent in place of this whole reply. */
export function encodeStream(completion: JsonObject, request: JsonObject): string {
  const { choices, usage, timings, __verbose, ...shared } = completion;
  const chunk = (members: JsonObject): JsonObject => ({
    ...shared,
    object: "chat.completion.chunk",
    ...members,
  });
  const chunks = asArray(choices).flatMap((item) => {
    const { index = 0, message, finish_reason, logprobs } = asObject(item);
    const { tool_calls, ...text } = asObject(message);
    const calls = asArray(tool_calls).map((call, place) => ({
      tool_calls: [{ index: place, ...asObject(call) }],
    }));
    return [
      chunk({ choices: [{ index, delta: text, logprobs, finish_reason: null }] }),
      ...calls.map((delta) => chunk({ choices: [{ index, delta, finish_reason: null }] })),
      chunk({ choices: [{ index, delta: {}, finish_reason }], timings }),
    ];
  });
  if (asObject(request.stream_options).include_usage) chunks.push(chunk({ choices: [], usage }));
  return [...chunks.map((data) => stringifyJson(data)), "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}
