// The items of a streamed response, as their events build them.

import type { Fault } from "../../core/fault.js";
import type { Breach } from "../../core/observation.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, type JsonObject, stringifyJson } from "../../util/json.js";
import { ITERATE_INSTEAD, RESPONSES } from "../breaches.js";
import type { Decoder } from "../decoder.js";
import { ADDED, callOf, DONE, textOf } from "./items.js";

/** For each event that extends an item: the item's type, and the index of the part that it extends. */
const DELTAS = new Map([
  ["response.output_text.delta", ["message", "content_index"]],
  ["response.refusal.delta", ["message", "content_index"]],
  ["response.reasoning_text.delta", ["reasoning", "content_index"]],
  ["response.reasoning_summary_text.delta", ["reasoning", "summary_index"]],
  ["response.function_call_arguments.delta", ["function_call"]],
]);

interface Item {
  added: JsonObject;
  done?: JsonObject;
  call?: ToolCall;
  /** Its deltas, joined. */
  text: string;
  /** The kinds of index by which its parts so far are addressed. */
  parts: Set<string>;
}

const idsOf = ({ id, call_id }: JsonObject): string[] => [id, call_id].map(asString).filter(Boolean);

export class StreamedItems {
  readonly #items: Item[] = [];
  readonly #lacks = new Set<string>();
  /** All that is lacking makes one finding, since a server that leaves it out does so in every stream. */
  #lacking: Breach | undefined;
  #created = false;
  #event: JsonObject = {};

  constructor(readonly decoder: Decoder) {}

  read(type: string, event: JsonObject): void {
    this.#event = event;
    if (type === "response.created") {
      if (!Array.isArray(asObject(event.response).output)) this.#lack("the output list in response.created");
    } else if (!this.#created) this.#lack("response.created at its start");
    this.#created = true;
    const [itemType, partIndex] = DELTAS.get(type) ?? [];
    const part = /^response\.(content|reasoning_summary)_part\.added$/.exec(type)?.[1];
    if (type === ADDED) this.#add(asObject(event.item));
    else if (type === DONE) this.#close(asObject(event.item));
    else if (part) this.#addressed()?.parts.add(part === "content" ? "content_index" : "summary_index");
    else if (itemType) this.#extend(itemType, partIndex, asString(event.delta));
  }

  /** The items as their closing events gave them, unless one of those is missing. */
  end(completed: boolean): JsonObject[] | undefined {
    const open = this.#items.some(({ done, call, text }) => !done && (call || text.trim()));
    if (open && completed) this.#fault(RESPONSES.itemUnfinished);
    return open ? undefined : this.#items.flatMap(({ done }) => (done ? [done] : []));
  }

  #fault(fault: Fault, minor?: boolean): void {
    this.decoder.breach({ rule: "endpoint-dialect", fault, minor }, stringifyJson(this.#event));
  }

  #lack(what: string): void {
    if (this.#lacks.has(what)) return;
    this.#lacks.add(what);
    const fault = RESPONSES.helperFieldsMissing({ lacks: [...this.#lacks] });
    if (!this.#lacking) this.#fault(fault, true);
    this.#lacking ??= this.decoder.breaches.at(-1);
    Object.assign(this.#lacking ?? {}, { fault, advice: ITERATE_INSTEAD });
  }

  /** The item that the event is about. Without an index, its id has to tell. */
  #addressed(ids = [asString(this.#event.item_id)]): Item | undefined {
    const index = this.#event.output_index;
    if (typeof index !== "number") this.#lack("output_index");
    const named = (item: Item): boolean => idsOf(item.added).some((id) => ids.includes(id));
    const atIndex = typeof index === "number" ? this.#items[index] : undefined;
    if (atIndex && named(atIndex)) return atIndex;
    // Two calls can have one id: deltas are for the later, and they are closed in order.
    const open = (item: Item): boolean => !item.done && named(item);
    const byId = this.#event.item ? this.#items.find(open) : this.#items.findLast(open);
    if (byId && typeof index === "number") this.#fault(RESPONSES.outputIndex);
    return byId ?? atIndex;
  }

  #add(added: JsonObject): Item {
    const item: Item = { added, call: callOf(added), text: "", parts: new Set() };
    if (Array.isArray(added.content) && added.content.length > 0) item.parts.add("content_index");
    if (item.call) this.decoder.reply.calls.push(item.call);
    this.#items.push(item);
    return item;
  }

  #extend(type: string, partIndex: string | undefined, delta: string): void {
    const item = this.#addressed() ?? this.#items.findLast(({ added, done }) => added.type === type && !done);
    if (!item) this.#lack("an item's response.output_item.added");
    else if (partIndex) {
      if (typeof this.#event[partIndex] !== "number") this.#lack(partIndex);
      if (!item.parts.has(partIndex)) this.#lack(`the event that adds the part of a ${type} item`);
    }
    // A summary repeats the reasoning, so it is not held against the closing event.
    if (item && partIndex !== "summary_index") item.text += delta;
    if (type === "message") this.decoder.reply.content += delta;
    else if (type === "reasoning") this.decoder.reply.reasoning += delta;
    else if (item?.call) item.call.arguments += delta;
  }

  #close(done: JsonObject): void {
    const ids = idsOf(done);
    const known =
      this.#addressed(ids) ??
      this.#items.find(
        (item) => !item.done && item.added.type === done.type && idsOf(item.added).length === 0,
      );
    if (!known) this.#lack("an item's response.output_item.added");
    const item = known ?? this.#add(done);
    item.done = done;
    const call = callOf(done);
    if (item.text && item.text.trim() !== (call?.arguments ?? textOf(done)).trim())
      this.#fault(RESPONSES.deltasDiffer, true);
    if (item.call) Object.assign(item.call, call);
  }
}
