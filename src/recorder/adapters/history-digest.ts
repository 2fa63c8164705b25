// Tells one conversation from every other: by its client's key, and by all that was said in it so far.
import { createHash } from "node:crypto";
import { DIALECTS } from "../../apis/dialects.js";
import { type PastMessage, readHistory } from "../../core/history.js";
import type { Api } from "../../core/request.js";
import { isObject, type Json, type JsonObject } from "../../util/json.js";
import { withTurns } from "./turns.js";

const KEY_HEADER = /^authorization$|api-?key$/;

/** A client changes these from one request to the next: it moves its cache marks, and may make ids anew. */
const UNSTEADY_MEMBERS = ["cache_control", "call_id", "id", "tool_call_id", "tool_use_id", "type"];

/** All the keys that a request carries, as one text. */
export const readClientKey = (headers: Record<string, string>): string =>
  JSON.stringify(
    Object.entries(headers)
      .filter(([name]) => KEY_HEADER.test(name))
      .sort(),
  );

export const readTurns = (api: Api, turns: JsonObject[]): PastMessage[] =>
  readHistory(DIALECTS[api].meaning(withTurns(api, {}, turns)));

export class HistoryDigest {
  readonly #hash = createHash("sha256");

  /** It begins with what comes before the request's turns: its instructions, and a history that the server stores. */
  constructor(
    readonly api: Api,
    request: JsonObject,
    clientKey: string,
  ) {
    const instructions = readHistory(DIALECTS[api].meaning(withTurns(api, request, [])));
    const { previous_response_id, conversation } = request;
    const stored = isObject(conversation) ? conversation.id : conversation;
    this.#add([clientKey, previous_response_id ?? "", stored ?? "", ...instructions.map(({ text }) => text)]);
  }

  /** The place of the reply that comes next. */
  get place(): string {
    return this.#hash.copy().digest("base64");
  }

  /** Without its reasoning and its ids, which are what clients drop and rewrite. */
  addReply(turns: JsonObject[]): void {
    for (const { text, calls } of readTurns(this.api, turns))
      this.#addTurn([text, ...calls.flatMap((call) => [call.name, call.arguments])]);
  }

  /** What the model was told, with its media. */
  addHeard(turns: JsonObject[]): void {
    // A reference to a stored item has nothing but its id.
    for (const turn of turns) this.#addTurn(turn.type === "item_reference" ? [turn.id ?? ""] : turn);
  }

  #addTurn(turn: Json): void {
    this.#hash.update("\n");
    this.#add(turn);
  }

  /** Only the values count, so a text is the same as a list with one part that holds it. */
  #add(value: Json | undefined): void {
    if (Array.isArray(value)) for (const item of value) this.#add(item);
    else if (isObject(value)) {
      const names = Object.keys(value).filter((name) => !UNSTEADY_MEMBERS.includes(name));
      for (const name of names.sort()) this.#add(value[name]);
    } else if (value !== undefined && value !== null) {
      const text = String(value);
      this.#hash.update(`${text.length}:`).update(text);
    }
  }
}
