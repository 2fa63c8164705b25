import type { Fault } from "../../core/fault.js";
import { argumentsText, functionOf } from "../../core/history.js";
import type { BreachRule } from "../../core/observation.js";
import type { ToolCall } from "../../core/reply.js";
import { messageText } from "../../core/request.js";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
} from "../../util/json.js";
import { ANY_API, CHAT } from "../breaches.js";
import { Decoder } from "../decoder.js";
import { SERVER_SENT_EVENTS } from "../event-stream.js";
import type { StreamEvent } from "../framing.js";

/** Joins chat's deltas. A whole message is the case of a single delta. */
export class Assembler extends Decoder {
  readonly framing = SERVER_SENT_EVENTS;
  readonly noun = "chat completion";
  readonly #callAt = new Map<Json | undefined, ToolCall>();

  readWhole(body: JsonObject): boolean {
    if (!Array.isArray(body.choices)) return false;
    this.readEvent(body);
    return true;
  }

  override ignores(event: StreamEvent): boolean {
    return super.ignores(event) || !["message", "error"].includes(event.name || "message");
  }

  override reportedError(): string | undefined {
    return this.reply.finishReason === "error" ? 'its finish_reason is "error"' : undefined;
  }

  lack(events: StreamEvent[]): string | undefined {
    if (!this.reply.finishReason) return "a finish_reason";
    return events.some(({ data }) => data === "[DONE]") ? undefined : "a complete [DONE] event";
  }

  readEvent({ choices, ...envelope }: JsonObject): void {
    Object.assign(this.envelope, envelope);
    const choice = asArray(choices)
      .map(asObject)
      .find(({ index }) => !index);
    if (!choice) return;
    const delta = asObject(choice.delta ?? choice.message);
    this.reply.content +=
      messageText(delta) || asString(delta.refusal) || asString(asObject(delta.audio).transcript);
    if (delta.refusal) this.facts.declined = true;
    this.reply.reasoning += asString(delta.reasoning_content) || asString(delta.reasoning);
    this.reply.finishReason = asString(choice.finish_reason) || this.reply.finishReason;
    const parts = asArray(delta.tool_calls).map(asObject);
    if (parts.length === 0 && isObject(delta.function_call)) {
      this.facts.legacyCall = true;
      this.#addCall({ function: delta.function_call }, 0);
    }
    for (const [index, part] of parts.entries()) this.#addCall(part, choice.delta ? part.index : index);
  }

  #addCall(part: JsonObject, index: Json | undefined): void {
    const breach = (rule: BreachRule, fault: Fault): void =>
      this.breach({ rule, fault }, stringifyJson(part));
    const id = asString(part.id);
    const { name, arguments: text } = functionOf(part);
    if (!Number.isInteger(index)) breach("delta-index", CHAT.indexMissing);
    if (typeof (text ?? "") !== "string") breach("arguments-not-string", ANY_API.argumentsAsValue);
    let call = this.#callAt.get(index);
    if (!call && Number.isInteger(index) && index !== this.#callAt.size)
      breach("delta-index", CHAT.indexSkipped({ index: asNumber(index), due: this.#callAt.size }));
    const newId = Boolean(id && call?.id && id !== call.id);
    if (newId) breach("delta-index", CHAT.indexReused({ index: asNumber(index) }));
    if (!call || (name && (newId || (index === undefined && name !== call.name)))) {
      call = { id: null, name: "", arguments: "" };
      this.#callAt.set(index, call);
      this.reply.calls.push(call);
    }
    call.id ??= id || null;
    if (name && name === call.name) breach("delta-name-repeated", CHAT.nameRepeated({ tool: call.name }));
    else call.name += asString(name);
    call.arguments += argumentsText(text);
  }
}
