// Writes a repaired reply of the Responses API, whole or as the end of a stream. The filter adds the indexes.
import { randomUUID } from "node:crypto";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, type JsonObject, objectsIn } from "../../util/json.js";
import {
  type EventGist,
  NAMED_EVENTS,
  nowInSeconds,
  type RepairedReply,
  type ReplyShape,
  type StreamEnding,
} from "../reply-shape.js";
import { ResponseFilter } from "./filter.js";
import { ADDED, callOf, DONE } from "./items.js";

/** The two kinds of item that hold text. */
const TEXT_ITEMS = {
  reasoning: { prefix: "rs", fields: { summary: [] }, part: { type: "reasoning_text" } },
  message: { prefix: "msg", fields: { role: "assistant" }, part: { type: "output_text", annotations: [] } },
};
type TextType = keyof typeof TEXT_ITEMS;

function readEvent({ type, delta, item }: JsonObject): EventGist {
  if (type === "response.output_text.delta") return { content: asString(delta) };
  if (/^response\.reasoning_(?:summary_)?text\.delta$/.test(asString(type)))
    return { reasoning: asString(delta) };
  return { calls: callOf(asObject(item)) !== undefined, opens: asString(type).endsWith(".added") };
}

function makeTextItem(type: TextType, text: string, served?: JsonObject): JsonObject {
  const { prefix, fields, part } = TEXT_ITEMS[type];
  const id = served?.id ?? `${prefix}_${randomUUID()}`;
  return { ...served, id, type, ...fields, status: "completed", content: [{ ...part, text }] };
}

function makeCallItem({ id, name, arguments: text }: ToolCall, served: JsonObject[]): JsonObject {
  const itemId = served.find(({ call_id }) => call_id === id)?.id ?? `fc_${id}`;
  return { id: itemId, type: "function_call", status: "completed", call_id: id, name, arguments: text };
}

/** `served` is as much of the response as the server gave. */
function makeResponse(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject {
  const { promptTokens = 0, completionTokens = 0 } = reply;
  const usage = {
    input_tokens: promptTokens,
    output_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
  };
  const { error, output_text, ...known } = served;
  return {
    id: `resp_${randomUUID()}`,
    object: "response",
    created_at: nowInSeconds(),
    model: asString(request.model),
    ...known,
    status: "completed",
    usage: served.usage ?? usage,
  };
}

function writeWhole(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject {
  const items = objectsIn(served.output);
  function withText(wanted: TextType, text: string): JsonObject[] {
    const given = items.find(({ type }) => type === wanted);
    return text.trim() ? [makeTextItem(wanted, text, given)] : [];
  }
  const output = [
    ...withText("reasoning", reply.reasoning),
    ...withText("message", reply.content),
    ...reply.calls.map((call) => makeCallItem(call, items)),
  ];
  return { ...makeResponse(reply, served, request), output };
}

const listItems = (events: JsonObject[], wanted: string): JsonObject[] =>
  events.filter(({ type }) => type === wanted).map(({ item }) => asObject(item));

/** Ends the open item of this type, or adds one where text is left and none is open. */
function finishText(type: TextType, rest: string, sent: JsonObject[]): JsonObject[] {
  const closed = listItems(sent, DONE).map(({ id }) => id);
  const open = listItems(sent, ADDED).findLast((item) => item.type === type && !closed.includes(item.id));
  if (!open && !rest.trim()) return [];
  const given = open
    ? sent.filter(({ item_id }) => item_id === open.id).map(({ delta }) => asString(delta))
    : [];
  const text = given.join("") + rest;
  const item = makeTextItem(type, text, open);
  const { part } = TEXT_ITEMS[type];
  const place = { item_id: item.id };
  return [
    ...(open ? [] : [{ type: ADDED, item: { ...item, status: "in_progress", content: [] } }]),
    { type: `response.${part.type}.delta`, ...place, delta: rest },
    { type: `response.${part.type}.done`, ...place, text },
    { type: "response.content_part.done", ...place, part: { ...part, text } },
    { type: DONE, item },
  ];
}

const streamCall = (item: JsonObject): JsonObject[] => [
  { type: ADDED, item: { ...item, status: "in_progress", arguments: "" } },
  { type: "response.function_call_arguments.delta", item_id: item.id, delta: item.arguments },
  {
    type: "response.function_call_arguments.done",
    item_id: item.id,
    name: item.name,
    arguments: item.arguments,
  },
  { type: DONE, item },
];

function finishStream({ reply, rest, sent, held, request }: StreamEnding): JsonObject[] {
  const last = [...sent, ...held].findLast((event) => event.response);
  const response = makeResponse(reply, asObject(last?.response), request);
  const created = { type: "response.created", response: { ...response, status: "in_progress", output: [] } };
  const events = [
    ...(sent.some(({ type }) => type === created.type) ? [] : [created]),
    ...finishText("reasoning", rest.reasoning, sent),
    ...finishText("message", rest.content, sent),
    ...reply.calls.flatMap((call) => streamCall(makeCallItem(call, listItems(held, ADDED)))),
  ];
  const output = listItems([...sent, ...events], DONE);
  return [...events, { type: "response.completed", response: { ...response, output } }];
}

export const responsesReplies: ReplyShape = {
  frames: NAMED_EVENTS,
  readEvent,
  writeWhole,
  finishStream,
  createFilter: (origins) => new ResponseFilter(origins),
};
