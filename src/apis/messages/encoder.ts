// Writes a repaired reply of the Messages API, whole or as the end of a stream.
import { randomUUID } from "node:crypto";
import type { Reply, ToolCall } from "../../core/reply.js";
import { asObject, asString, type Json, type JsonObject, tryParseAsWritten } from "../../util/json.js";
import {
  type EventGist,
  NAMED_EVENTS,
  type RepairedReply,
  type ReplyShape,
  type StreamEnding,
} from "../reply-shape.js";
import { findBlocks } from "./request.js";

type TextType = "thinking" | "text";

function readEvent({ type, content_block, delta }: JsonObject): EventGist {
  const part = asObject(content_block ?? delta);
  return {
    content: asString(part.text),
    reasoning: asString(part.thinking),
    calls: part.type === "tool_use",
    opens: type === "content_block_start",
  };
}

const makeMessage = (
  { promptTokens = 0, completionTokens = 0 }: RepairedReply,
  request: JsonObject,
): JsonObject => ({
  id: `msg_${randomUUID()}`,
  type: "message",
  role: "assistant",
  model: asString(request.model),
  content: [],
  stop_reason: null,
  stop_sequence: null,
  usage: { input_tokens: promptTokens, output_tokens: completionTokens },
});

const writeStop = ({ calls }: Reply): JsonObject => ({
  stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
  stop_sequence: null,
});

function writeWhole(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject {
  const [thought] = findBlocks(served.content, "thinking");
  const content = [
    ...findBlocks(served.content, "redacted_thinking"),
    ...(reply.reasoning.trim()
      ? [{ type: "thinking", signature: "", ...thought, thinking: reply.reasoning }]
      : []),
    ...(reply.content.trim() ? [{ type: "text", text: reply.content }] : []),
    ...reply.calls.map(({ id, name, arguments: text }) => ({
      type: "tool_use",
      id,
      name,
      input: tryParseAsWritten(text),
    })),
  ];
  return { ...(served.content ? served : makeMessage(reply, request)), content, ...writeStop(reply) };
}

/** Goes on from the blocks that a client has had. Each is stopped before the next begins. */
class BlockWriter {
  readonly events: JsonObject[] = [];
  readonly #open: JsonObject[];
  #count: number;

  constructor(sent: JsonObject[]) {
    const starts = sent.filter(({ type }) => type === "content_block_start");
    const stopped = sent.filter(({ type }) => type === "content_block_stop").map(({ index }) => index);
    this.#open = starts.filter(({ index }) => !stopped.includes(index));
    this.#count = starts.length;
  }

  finishText(type: TextType, rest: string, lastDeltas: JsonObject[] = []): void {
    const open = this.#open.findLast(({ content_block }) => asObject(content_block).type === type);
    if (!open && !rest.trim()) return;
    const index = open ? open.index : this.#start({ type, [type]: "" });
    this.#finish(index, [...(rest ? [{ type: `${type}_delta`, [type]: rest }] : []), ...lastDeltas]);
  }

  addCall({ id, name, arguments: text }: ToolCall): void {
    const index = this.#start({ type: "tool_use", id, name, input: {} });
    this.#finish(index, [{ type: "input_json_delta", partial_json: text }]);
  }

  #start(block: JsonObject): number {
    this.events.push({ type: "content_block_start", index: this.#count, content_block: block });
    return this.#count++;
  }

  #finish(index: Json | undefined, deltas: JsonObject[]): void {
    this.events.push(...deltas.map((delta) => ({ type: "content_block_delta", index, delta })));
    this.events.push({ type: "content_block_stop", index });
  }
}

function finishStream({ reply, rest, sent, held, request }: StreamEnding): JsonObject[] {
  const find = (events: JsonObject[], wanted: string) => events.find(({ type }) => type === wanted);
  const start = find(held, "message_start") ?? {
    type: "message_start",
    message: makeMessage(reply, request),
  };
  const deltas = [...sent, ...held].map(({ delta }) => asObject(delta));
  const signature = find(deltas, "signature_delta") ?? { type: "signature_delta", signature: "" };
  const blocks = new BlockWriter(sent);
  blocks.finishText("thinking", rest.reasoning, [signature]);
  blocks.finishText("text", rest.content);
  for (const call of reply.calls) blocks.addCall(call);
  const usage = find(held, "message_delta")?.usage ?? { output_tokens: reply.completionTokens ?? 0 };
  return [
    ...(find(sent, "message_start") ? [] : [start]),
    ...blocks.events,
    { type: "message_delta", delta: writeStop(reply), usage },
    { type: "message_stop" },
  ];
}

export const messagesReplies: ReplyShape = { frames: NAMED_EVENTS, readEvent, writeWhole, finishStream };
