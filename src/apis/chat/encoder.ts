// Writes a repaired chat reply, whole or as the end of a stream.
import { randomUUID } from "node:crypto";
import { type Reply, toMessage } from "../../core/reply.js";
import { asArray, asObject, asString, type JsonObject, stringifyJson } from "../../util/json.js";
import {
  type EventGist,
  NAMED_EVENTS,
  nowInSeconds,
  type RepairedReply,
  type ReplyShape,
  type StreamEnding,
} from "../reply-shape.js";
import { CustomCallFilter } from "./filter.js";

/** Servers differ in what they call it. */
const REASONING_KEYS = ["reasoning_content", "reasoning"];

const firstChoice = (chunk: JsonObject): JsonObject => asObject(asArray(chunk.choices)[0]);
const listCalls = (reply: Reply): JsonObject[] => toMessage(reply).tool_calls ?? [];

function readEvent(chunk: JsonObject): EventGist {
  const delta = asObject(firstChoice(chunk).delta);
  return {
    content: asString(delta.content),
    reasoning: asString(delta.reasoning_content) || asString(delta.reasoning),
    calls: asArray(delta.tool_calls).length > 0,
  };
}

/** The reasoning under each key that the server uses for it. */
function writeReasoning(reasoning: string, served: JsonObject[]): JsonObject {
  const used = REASONING_KEYS.filter((key) => served.some((message) => message[key]));
  const keys = used.length === 0 && reasoning ? ["reasoning_content"] : used;
  return Object.fromEntries(keys.map((key) => [key, reasoning]));
}

const makeEnvelope = (object: string, { model }: JsonObject): JsonObject => ({
  id: `chatcmpl-${randomUUID()}`,
  object,
  created: nowInSeconds(),
  model: asString(model),
});

const writeUsage = ({ promptTokens = 0, completionTokens = 0 }: RepairedReply): JsonObject => ({
  prompt_tokens: promptTokens,
  completion_tokens: completionTokens,
  total_tokens: promptTokens + completionTokens,
});

function writeWhole(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject {
  const envelope = served.choices
    ? served
    : { ...makeEnvelope("chat.completion", request), usage: writeUsage(reply) };
  const choice = firstChoice(served);
  const given = asObject(choice.message);
  const message = {
    role: "assistant",
    ...given,
    content: reply.content || (typeof given.content === "string" ? "" : null),
    ...writeReasoning(reply.reasoning, [given]),
    ...(reply.calls.length > 0 && { tool_calls: listCalls(reply) }),
  };
  return { ...envelope, choices: [{ index: 0, ...choice, message, finish_reason: reply.finishReason }] };
}

function finishStream({ reply, rest, sent, held, request }: StreamEnding): JsonObject[] {
  const chunks = [...sent, ...held].filter(({ choices }) => choices);
  const { choices, usage, timings, ...envelope } =
    chunks[0] ?? makeEnvelope("chat.completion.chunk", request);
  const readDeltas = (events: JsonObject[]): JsonObject[] =>
    events.map((each) => asObject(firstChoice(each).delta));
  const delta = {
    ...(!readDeltas(sent).some(({ role }) => role) && { role: "assistant" }),
    ...(rest.reasoning && writeReasoning(rest.reasoning, readDeltas(chunks))),
    ...(rest.content && { content: rest.content }),
    ...(reply.calls.length > 0 && {
      tool_calls: listCalls(reply).map((call, index) => ({ index, ...call })),
    }),
  };
  const closing = held.find((chunk) => firstChoice(chunk).finish_reason);
  const wantsUsage = !closing && asObject(request.stream_options).include_usage;
  const usageChunks = wantsUsage
    ? [{ ...envelope, choices: [], usage: writeUsage(reply) }]
    : held.filter((chunk) => chunk.usage && asArray(chunk.choices).length === 0);
  return [
    { ...envelope, choices: [{ index: 0, delta, finish_reason: null }] },
    { ...(closing ?? envelope), choices: [{ index: 0, delta: {}, finish_reason: reply.finishReason }] },
    ...usageChunks,
  ];
}

export const chatReplies: ReplyShape = {
  frames: { ...NAMED_EVENTS, write: (chunk) => `data: ${stringifyJson(chunk)}\n\n`, end: "data: [DONE]\n\n" },
  readEvent,
  writeWhole,
  finishStream,
  createFilter: (origins) => new CustomCallFilter(origins),
};
