import type { Fault } from "../../core/fault.js";
import { argumentsText, functionOf } from "../../core/history.js";
import { readContent, readReasoning, readRefusal } from "../../core/message-text.js";
import type { BreachRule } from "../../core/observation.js";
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
import { ANY_API, CHAT, ITERATE_OVER_CHAT } from "../breaches.js";
import { Decoder } from "../decoder.js";
import { isDone, SERVER_SENT_EVENTS } from "../event-stream.js";
import type { StreamEvent } from "../framing.js";

const DONE_MISSING = "a complete [DONE] event";
const UNFINISHED_DONE = /[\r\n]data: ?\[DONE\][^\r\n]*\s*$/;

/** Joins the deltas of one choice. A whole message is the case of a single delta. */
export class Assembler extends Decoder {
  readonly framing = SERVER_SENT_EVENTS;
  readonly noun = "chat completion";
  readonly #callAt = new Map<Json | undefined, ToolCall>();
  /** The indexes of all the reply's choices. */
  readonly choices = new Set<number>();
  readonly #typedCalls = new Set<ToolCall>();
  #hasRole = false;
  #done = false;

  constructor(readonly choiceIndex = 0) {
    super();
  }

  readWhole(body: JsonObject): boolean {
    if (!Array.isArray(body.choices)) return false;
    this.readEvent(body);
    return true;
  }

  override ignores(event: StreamEvent): boolean {
    this.#done ||= isDone(event);
    if (this.#done || super.ignores(event)) return true;
    // The SDK reads a chunk under any name. Gateways also send events of their own, which hold none.
    return !["message", "error"].includes(event.name || "message") && !/"choices"\s*:/.test(event.data);
  }

  override reportedError(): string | undefined {
    return this.reply.finishReason === "error" ? 'its finish_reason is "error"' : undefined;
  }

  override endStream(text: string): void {
    if (!this.reply.finishReason) return;
    const end = text.slice(-200);
    if (!this.#done && UNFINISHED_DONE.test(end)) {
      this.#done = true;
      const fault = ANY_API.endMissing({ lack: DONE_MISSING });
      this.breach({ rule: "stream-unterminated", fault, minor: true }, end);
    }
    const lacksType = !this.facts.legacyCall && this.#typedCalls.size < this.reply.calls.length;
    const lacks = [...(this.#hasRole ? [] : ["a role"]), ...(lacksType ? ["a call's type"] : [])];
    if (lacks.length === 0) return;
    const fault = CHAT.helperFieldsMissing({ lacks });
    this.place = "stream";
    this.breach({ rule: "endpoint-dialect", fault, minor: true, advice: ITERATE_OVER_CHAT }, text);
  }

  lack(): string | undefined {
    if (!this.reply.finishReason) return "a finish_reason";
    return this.#done ? undefined : DONE_MISSING;
  }

  readEvent({ choices, ...envelope }: JsonObject): void {
    Object.assign(this.envelope, envelope);
    const listed = objectsIn(choices);
    const indexOf = ({ index }: JsonObject): number => asNumber(index) || 0;
    for (const each of listed) this.choices.add(indexOf(each));
    const choice = listed.find((each) => indexOf(each) === this.choiceIndex);
    if (!choice) return;
    const delta = asObject(choice.delta ?? choice.message);
    this.#hasRole ||= Boolean(delta.role);
    this.reply.content += readContent(delta);
    if (readRefusal(delta)) this.facts.declined = true;
    this.reply.reasoning += readReasoning(delta);
    this.reply.finishReason = asString(choice.finish_reason) || this.reply.finishReason;
    const parts = objectsIn(delta.tool_calls);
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
    if (part.type) this.#typedCalls.add(call);
    call.id ??= id || null;
    if (name && name === call.name) breach("delta-name-repeated", CHAT.nameRepeated({ tool: call.name }));
    else call.name += asString(name);
    call.arguments += argumentsText(text);
  }
}
