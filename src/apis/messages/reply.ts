// Replies of Anthropic's Messages API, whole and streamed.

import type { Fault } from "../../core/fault.js";
import { argumentsText } from "../../core/history.js";
import type { ToolCall } from "../../core/reply.js";
import {
  asNumber,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  objectsIn,
  stringifyJson,
} from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { MESSAGES } from "../breaches.js";
import { type Decoded, Decoder, decodeWith } from "../decoder.js";
import { SERVER_SENT_EVENTS } from "../event-stream.js";
import type { StreamEvent } from "../framing.js";
import { cachedLength, promptLength } from "../usage.js";

const FINISH_REASONS = new Map([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "content_filter"],
]);

/** The type of block that each kind of delta extends. Tools that the server runs itself take JSON too. */
const EXTENDS = new Map([
  ["text_delta", /^text$/],
  ["thinking_delta", /^thinking$/],
  ["input_json_delta", /tool_use$/],
]);

interface Block {
  type: string;
  call?: ToolCall;
  /** Until a delta brings some, a call's arguments are the `input` that its start gave. */
  extended?: boolean;
  input?: Json;
}

class MessageDecoder extends Decoder {
  readonly framing = SERVER_SENT_EVENTS;
  readonly noun = "message";
  readonly #blocks = new Map<Json | undefined, Block>();
  readonly #open = new Set<Block>();
  #started = false;
  #stopped = false;
  #event: JsonObject = {};

  readWhole({ content, ...message }: JsonObject): boolean {
    if (!Array.isArray(content)) return false;
    for (const item of content) {
      this.#event = asObject(item);
      this.#close(this.#add(this.#event));
    }
    this.#finish(message);
    return true;
  }

  override ignores(event: StreamEvent): boolean {
    return event.name === "ping" || super.ignores(event);
  }

  // Unknown events are allowed: the API may add new ones.
  readEvent(event: JsonObject, name: string | undefined): void {
    const type = asString(event.type);
    if (!/^(?:message|content_block)_/.test(type)) return;
    this.#event = event;
    if (name === undefined) this.#fault(MESSAGES.eventUnnamed);
    if (type === "message_start") this.#start(asObject(event.message));
    else if (!this.#started) this.#fault(MESSAGES.startMissing);
    if (type === "content_block_start") this.#startBlock(event.index, asObject(event.content_block));
    else if (type === "content_block_delta") this.#extend(event.index, asObject(event.delta));
    else if (type === "content_block_stop") this.#close(this.#blocks.get(event.index));
    else if (type === "message_stop") this.#stopped = true;
    else if (type === "message_delta") {
      if (!isObject(event.usage)) this.#fault(MESSAGES.usageMissing);
      this.#finish({ ...asObject(event.delta), usage: event.usage });
    }
  }

  lack(): string | undefined {
    if (!this.reply.finishReason) return "a stop_reason";
    return this.#stopped ? undefined : "a complete message_stop event";
  }

  #fault(fault: Fault, minor?: boolean): void {
    this.breach({ rule: "endpoint-dialect", fault, minor }, stringifyJson(this.#event));
  }

  #start({ content, ...message }: JsonObject): void {
    if (this.#started) this.#fault(MESSAGES.startRepeated);
    if (!Array.isArray(content) || !isObject(message.usage)) this.#fault(MESSAGES.startIncomplete);
    this.#started = true;
    this.facts.promptTokens = promptLength(message) || undefined;
    this.facts.cachedTokens = cachedLength(message);
    // Its usage counts only the first tokens.
    Object.assign(this.envelope, message, { usage: undefined });
    for (const [index, block] of objectsIn(content).entries()) {
      this.#blocks.set(index, this.#add(block));
      this.#close(this.#blocks.get(index));
    }
  }

  #add({ type, text, thinking, id, name, input }: JsonObject): Block {
    const block: Block = { type: asString(type), input };
    if (type === "text") this.reply.content += asString(text);
    else if (type === "thinking") this.reply.reasoning += asString(thinking);
    else if (type === "tool_use") {
      block.call = { id: asString(id) || null, name: asString(name), arguments: "" };
      this.reply.calls.push(block.call);
    } else if (block.type.endsWith("tool_use")) this.facts.builtInCalls = true;
    return block;
  }

  #startBlock(index: Json | undefined, content: JsonObject): void {
    const known = this.#blocks.get(index);
    if (known && known.type === content.type && (!known.call || known.call.id === content.id)) {
      const isCall = known.call !== undefined;
      this.#fault(MESSAGES.blockRestarted({ index: asNumber(index), isCall }), !isCall);
      return;
    }
    if (index !== this.#blocks.size)
      this.#fault(MESSAGES.blockIndex({ index: stringifyJson(index), due: this.#blocks.size }));
    else if (this.#open.size > 0) this.#fault(MESSAGES.blocksOverlap, true);
    const block = this.#add(content);
    this.#blocks.set(index, block);
    this.#open.add(block);
  }

  #extend(index: Json | undefined, { type, text, thinking, partial_json }: JsonObject): void {
    const block = this.#blocks.get(index);
    if (EXTENDS.get(asString(type))?.test(block?.type ?? "") === false)
      this.#fault(MESSAGES.strayDelta({ hasBlock: block !== undefined }));
    if (type === "text_delta") this.reply.content += asString(text);
    else if (type === "thinking_delta") this.reply.reasoning += asString(thinking);
    else if (type === "input_json_delta" && block?.call && partial_json) {
      if (typeof partial_json !== "string") this.#fault(MESSAGES.partialJsonAsValue);
      block.call.arguments = (block.extended ? block.call.arguments : "") + argumentsText(partial_json);
      block.extended = true;
    }
  }

  #close(block: Block | undefined): void {
    if (!block) return;
    this.#open.delete(block);
    if (!block.call || block.extended) return;
    if (typeof block.input === "string") this.#fault(MESSAGES.inputAsString);
    block.call.arguments = argumentsText(block.input);
  }

  #finish(members: JsonObject): void {
    Object.assign(this.envelope, members);
    const reason = asString(members.stop_reason);
    if (!reason) return;
    if (reason === "model_context_window_exceeded") this.facts.contextFull = true;
    if (reason === "refusal") this.facts.declined = true;
    const { calls } = this.reply;
    this.reply.finishReason =
      reason === "stop_sequence" && calls.length > 0 ? "tool_calls" : (FINISH_REASONS.get(reason) ?? reason);
    if (this.#open.size > 0 && ["stop", "tool_calls"].includes(this.reply.finishReason))
      this.#fault(MESSAGES.blockUnstopped, true);
    for (const block of this.#open) this.#close(block);
  }
}

export const decodeMessage = (transfer: Transfer, request: JsonObject): Decoded =>
  decodeWith(new MessageDecoder(), transfer, request);
