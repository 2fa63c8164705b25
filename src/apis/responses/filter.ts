// Gives a Responses client its calls in the form of the tools that it declared. It also adds what the SDK's stream
// helper needs and a server may leave out: that helper throws at the first event, long before any repair.
import { asArray, asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import { type ReplyFilter, readCustomInput } from "../reply-shape.js";
import type { ToolOrigin, ToolOrigins } from "../request-shape.js";
import { ADDED, DONE } from "./items.js";

const PART_ADDED = "response.content_part.added";
const ABOUT_A_PART = /^response\.(?:content_part|output_text|reasoning_text|refusal)\./;
const TEXT_DELTA = /^response\.(output_text|reasoning_text)\.delta$/;

interface Item {
  index: number;
  ids: (Json | undefined)[];
  origin?: ToolOrigin;
  hasPart: boolean;
  done?: boolean;
}

export class ResponseFilter implements ReplyFilter {
  readonly restored = new Set<string>();
  completed = false;
  readonly #items: Item[] = [];
  /** The next event's number, if the server numbers its events. */
  #sequence: number | undefined;

  constructor(readonly origins: ToolOrigins) {}

  whole(response: JsonObject): JsonObject {
    if (!Array.isArray(response.output)) return response;
    return { ...response, output: objectsIn(response.output).map((item) => this.#restore(item)) };
  }

  event(event: JsonObject): JsonObject[] {
    if (!asString(event.type).startsWith("response.")) return [event];
    if (typeof event.sequence_number === "number") this.#sequence ??= event.sequence_number;
    return this.#edit(event).map((each) =>
      this.#sequence === undefined ? each : { ...each, sequence_number: this.#sequence++ },
    );
  }

  #edit(event: JsonObject): JsonObject[] {
    if (event.response)
      return [{ ...event, response: this.#fill(this.whole(asObject(event.response)), "output", []) }];
    if (event.type === ADDED) return [this.#add(event)];
    if (event.type === DONE) return this.#close(event);
    const item = this.#findItem(event, [event.item_id], this.#items.toReversed());
    return item ? this.#extend(this.#fill(event, "output_index", item.index), item) : [event];
  }

  #fill(object: JsonObject, field: string, value: Json): JsonObject {
    if (object[field] !== undefined) return object;
    this.completed = true;
    return { ...object, [field]: value };
  }

  #findItem({ output_index }: JsonObject, ids: (Json | undefined)[], items: Item[]): Item | undefined {
    if (typeof output_index === "number") return this.#items[output_index];
    return items.find((item) => !item.done && ids.some((id) => id && item.ids.includes(id)));
  }

  #add(event: JsonObject): JsonObject {
    const item = asObject(event.item);
    const index = this.#items.length;
    const hasPart = asArray(item.content).length > 0;
    this.#items.push({ index, ids: [item.id, item.call_id], origin: this.#findOrigin(item), hasPart });
    return this.#fill({ ...event, item: this.#restore(item) }, "output_index", index);
  }

  #extend(event: JsonObject, item: Item): JsonObject[] {
    const type = asString(event.type);
    // A custom tool's input is inside JSON, so it is known only once the call is complete.
    if (item.origin?.custom) return [];
    if (item.origin && event.name) return [{ ...event, name: item.origin.name }];
    if (!ABOUT_A_PART.test(type)) return [event];
    const placed = this.#fill(event, "content_index", 0);
    const partType = TEXT_DELTA.exec(type)?.[1];
    const lacksPart = partType !== undefined && !item.hasPart;
    item.hasPart ||= lacksPart || type === PART_ADDED;
    if (!lacksPart) return [placed];
    this.completed = true;
    const { item_id, output_index, content_index } = placed;
    const part = { type: partType, text: "", ...(partType === "output_text" && { annotations: [] }) };
    return [{ type: PART_ADDED, item_id, output_index, content_index, part }, placed];
  }

  #close(event: JsonObject): JsonObject[] {
    const served = asObject(event.item);
    // Two calls can have one id, and are then closed in order.
    const known = this.#findItem(event, [served.id, served.call_id], this.#items);
    const added = known ? [] : [this.#add({ type: ADDED, item: served })];
    const closing = known ?? (this.#items.at(-1) as Item);
    closing.done = true;
    const item = this.#restore(served);
    const place = { item_id: item.id ?? item.call_id, output_index: closing.index };
    const input = [
      { type: "response.custom_tool_call_input.delta", ...place, delta: item.input },
      { type: "response.custom_tool_call_input.done", ...place, input: item.input },
    ];
    const done = this.#fill({ ...event, item }, "output_index", closing.index);
    return [...added, ...(closing.origin?.custom ? input : []), done];
  }

  #findOrigin({ type, name }: JsonObject): ToolOrigin | undefined {
    return type === "function_call" ? this.origins.get(asString(name)) : undefined;
  }

  #restore(item: JsonObject): JsonObject {
    const origin = this.#findOrigin(item);
    if (!origin) return item;
    this.restored.add(asString(item.name));
    const { name, namespace, custom } = origin;
    const named: JsonObject = { ...item, name, ...(namespace !== undefined && { namespace }) };
    if (!custom) return named;
    const { arguments: text, ...rest } = named;
    return { ...rest, type: "custom_tool_call", input: readCustomInput(asString(text)) };
  }
}
