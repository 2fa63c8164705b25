// Earlier replies, so that each can be found again in the history of a later request.
import { createHash } from "node:crypto";
import { diffValues } from "../../assert/diff.js";
import type { PastMessage } from "../../core/history.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import { asObject, member, tryParseJson } from "../../util/json.js";

const MAX_KEYS = 8192;
const MAX_CHARACTERS = 32_000_000;
/** A client may ask for one turn several times, and go on from any of the replies. */
const REPLIES_PER_KEY = 4;
/** A shorter id, such as `call_0`, is only a count. */
const SHORTEST_UNIQUE_ID = 9;

export type SentBack = Pick<Reply, "content" | "calls">;

const digest = (...parts: unknown[]): string =>
  createHash("sha1").update(JSON.stringify(parts)).digest("base64");

/** Where a reply stands in which conversation. Instructions are left out, since they often hold the time. */
export function identifyPlace(before: PastMessage[]): string {
  const heard = before.filter(({ role }) => role === "user" || role === "tool");
  return digest(heard[0]?.text, heard.length, heard.at(-1)?.text);
}

/** Random ids find a reply even after the client has shortened the history before it. */
function listKeys(place: string, { calls }: SentBack): string[] {
  const isUnique = ({ id, name }: ToolCall): boolean =>
    id !== null && id.length >= SHORTEST_UNIQUE_ID && !id.includes(name);
  return calls.length > 0 && calls.every(isUnique) ? [digest(calls.map(({ id }) => id)), place] : [place];
}

/** Clients space arguments anew, and fill in defaults. */
function isSameCall(given: ToolCall, sent: ToolCall | undefined): boolean {
  const sentArguments = asObject(tryParseJson(sent?.arguments ?? ""));
  return (
    given.name === sent?.name &&
    Object.entries(asObject(tryParseJson(given.arguments))).every(
      ([name, value]) => diffValues("", value, member(sentArguments, name)).length === 0,
    )
  );
}

function isSameReply(given: Reply, sent: SentBack): boolean {
  if (given.calls.length !== sent.calls.length) return false;
  if (given.calls.length === 0) return given.content.trim() === sent.content.trim();
  return given.calls.every((call, index) => isSameCall(call, sent.calls[index]));
}

const countCharacters = (replies: Reply[]): number =>
  replies
    .flatMap(({ content, reasoning, calls }) => [content, reasoning, ...calls.map((call) => call.arguments)])
    .reduce((sum, text) => sum + text.length, 0);

export class ReplyMemory {
  /** The key that was used longest ago comes first. Under a key, the newest reply does. */
  readonly #replies = new Map<string, Reply[]>();
  #characters = 0;

  add(place: string, reply: Reply): void {
    for (const key of listKeys(place, reply))
      this.#put(key, [reply, ...(this.#replies.get(key) ?? [])].slice(0, REPLIES_PER_KEY));
    for (const oldest of this.#replies.keys()) {
      if (this.#replies.size <= MAX_KEYS && this.#characters <= MAX_CHARACTERS) break;
      this.#remove(oldest);
    }
  }

  find(place: string, sent: SentBack): Reply | undefined {
    for (const key of listKeys(place, sent)) {
      const replies = this.#replies.get(key) ?? [];
      const found = replies.find((given) => isSameReply(given, sent));
      if (!found) continue;
      this.#put(key, replies);
      return found;
    }
    return undefined;
  }

  #put(key: string, replies: Reply[]): void {
    this.#remove(key);
    this.#replies.set(key, replies);
    this.#characters += countCharacters(replies);
  }

  #remove(key: string): void {
    this.#characters -= countCharacters(this.#replies.get(key) ?? []);
    this.#replies.delete(key);
  }
}
