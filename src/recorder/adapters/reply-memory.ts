// Earlier replies, so that each can be found again in the history of a later request.
import { LRUCache } from "lru-cache";
import { diffValues } from "../../assert/diff.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import { asObject, member, tryParseJson } from "../../util/json.js";

const MAX_PLACES = 8192;
const MAX_CHARACTERS = 32_000_000;
/** A client may ask for one turn several times, and go on from any of the replies. */
const REPLIES_PER_PLACE = 4;

export type SentBack = Pick<Reply, "content" | "calls">;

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

const sharesId = (given: Reply, sent: SentBack): boolean =>
  given.calls.some(({ id }) => id !== null && sent.calls.some((call) => call.id === id));

/** A place is that of a `HistoryDigest`. */
export class ReplyMemory {
  /** At each place, the newest reply comes first. */
  readonly #replies = new LRUCache<string, Reply[]>({
    max: MAX_PLACES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (replies) => Math.max(countCharacters(replies), 1),
  });

  add(place: string, reply: Reply): void {
    this.#replies.set(place, [reply, ...(this.#replies.get(place) ?? [])].slice(0, REPLIES_PER_PLACE));
  }

  find(place: string, sent: SentBack): Reply | undefined {
    const alike = this.#replies.get(place)?.filter((given) => isSameReply(given, sent)) ?? [];
    return alike.find((given) => sharesId(given, sent)) ?? alike[0];
  }
}
