import { argumentsText, functionOf } from "../model/history.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
} from "../model/json.js";
import type { Breach, BreachRule, StreamStep } from "../model/observation.js";
import { quote } from "../model/quote.js";
import type { Reply, ToolCall } from "../model/reply.js";
import { messageText } from "../model/request.js";

/** Joins deltas into the reply that the server meant. A whole message is the case of a single delta. */
export class Assembler {
  readonly reply: Reply = { content: "", reasoning: "", calls: [], finishReason: null };
  readonly envelope: JsonObject = {};
  /** The first of each kind. */
  readonly breaches: Breach[] = [];
  readonly steps: StreamStep[] = [];
  legacyCall = false;
  readonly #callAt = new Map<Json | undefined, ToolCall>();
  #place = "body";

  /** `place` names the chunk in evidence. */
  add({ choices, ...envelope }: JsonObject, place = "body"): void {
    this.#place = place;
    Object.assign(this.envelope, envelope);
    const choice = asArray(choices)
      .map(asObject)
      .find(({ index }) => !index);
    if (!choice) return;
    const delta = asObject(choice.delta ?? choice.message);
    this.reply.content +=
      messageText(delta) || asString(delta.refusal) || asString(asObject(delta.audio).transcript);
    this.reply.reasoning += asString(delta.reasoning_content) || asString(delta.reasoning);
    this.reply.finishReason = asString(choice.finish_reason) || this.reply.finishReason;
    const parts = asArray(delta.tool_calls).map(asObject);
    if (parts.length === 0 && isObject(delta.function_call)) {
      this.legacyCall = true;
      this.#addCall({ function: delta.function_call }, 0);
    }
    for (const [index, part] of parts.entries()) this.#addCall(part, choice.delta ? part.index : index);
  }

  breach(rule: BreachRule, message: string, text: string): void {
    if (!this.breaches.some((breach) => breach.rule === rule))
      this.breaches.push({ rule, message, at: quote(this.#place, text) });
  }

  #addCall(part: JsonObject, index: Json | undefined): void {
    const breach = (rule: BreachRule, message: string): void =>
      this.breach(rule, message, stringifyJson(part));
    const id = asString(part.id);
    const { name, arguments: text } = functionOf(part);
    if (!Number.isInteger(index)) breach("delta-index", "A streamed call has no index.");
    if (typeof (text ?? "") !== "string")
      breach("arguments-not-string", "A call's arguments are a JSON value, not a string that holds one.");
    let call = this.#callAt.get(index);
    if (!call && Number.isInteger(index) && index !== this.#callAt.size)
      breach("delta-index", `A call has the index ${index}, where ${this.#callAt.size} is due.`);
    const newId = Boolean(id && call?.id && id !== call.id);
    if (newId) breach("delta-index", `A new id arrives at index ${index}, which is already in use.`);
    if (!call || (name && (newId || (index === undefined && name !== call.name)))) {
      call = { id: null, name: "", arguments: "" };
      this.#callAt.set(index, call);
      this.reply.calls.push(call);
    }
    call.id ??= id || null;
    if (name && name === call.name)
      breach(
        "delta-name-repeated",
        `The name ${name} is sent again for the same call. A client that joins deltas sees it twice.`,
      );
    else call.name += asString(name);
    call.arguments += argumentsText(text);
  }
}
