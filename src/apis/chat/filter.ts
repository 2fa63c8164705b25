// Gives a chat client the calls of its custom tools, which the server made as calls of functions.

import { asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import { type ReplyFilter, readCustomInput } from "../reply-shape.js";
import type { ToolOrigins } from "../request-shape.js";

export class CustomCallFilter implements ReplyFilter {
  readonly restored = new Set<string>();
  /** By choice, and in it by index. The input is inside JSON, so it is known only once the call is complete. */
  readonly #open = new Map<Json | undefined, Map<Json | undefined, JsonObject>>();

  constructor(readonly origins: ToolOrigins) {}

  whole(body: JsonObject): JsonObject {
    const choices = objectsIn(body.choices).map((choice) => {
      const message = asObject(choice.message);
      if (!message.tool_calls) return choice;
      const calls = objectsIn(message.tool_calls).map((call) => this.#restore(call));
      return { ...choice, message: { ...message, tool_calls: calls } };
    });
    return this.restored.size > 0 ? { ...body, choices } : body;
  }

  event(chunk: JsonObject): JsonObject[] {
    if (this.origins.size === 0 || !chunk.choices) return [chunk];
    return [{ ...chunk, choices: objectsIn(chunk.choices).map((choice) => this.#filterChoice(choice)) }];
  }

  #filterChoice(choice: JsonObject): JsonObject {
    const open = remember(this.#open, choice.index, () => new Map());
    const { tool_calls, ...delta } = asObject(choice.delta);
    const parts = objectsIn(tool_calls).filter((part) => !this.#gather(part, open));
    if (open.size === 0) return choice;
    if (choice.finish_reason) {
      parts.push(...[...open.values()].map((call) => this.#restore(call)));
      open.clear();
    }
    return { ...choice, delta: parts.length > 0 ? { ...delta, tool_calls: parts } : delta };
  }

  /** False for a part of any other call. */
  #gather(part: JsonObject, open: Map<Json | undefined, JsonObject>): boolean {
    const before = open.get(part.index);
    const first = before ?? part;
    const { name } = asObject(first.function);
    if (!this.origins.has(asString(name))) return false;
    const text = [before, part].map((each) => asString(asObject(each?.function).arguments)).join("");
    open.set(part.index, { ...first, function: { name, arguments: text } });
    return true;
  }

  #restore(call: JsonObject): JsonObject {
    const { function: called, ...rest } = call;
    const { name, arguments: text } = asObject(called);
    if (!this.origins.has(asString(name))) return call;
    this.restored.add(asString(name));
    return { ...rest, type: "custom", custom: { name, input: readCustomInput(asString(text)) } };
  }
}
