// Joins exchanges into conversations by the replies that later requests send back.
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { PastMessage } from "../core/history.js";
import type { Attempt } from "../core/observation.js";
import type { ToolCall } from "../core/reply.js";
import type { Finding } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import { stringifyJson, tryParseJson } from "../util/json.js";
import {
  type Continuation,
  compareInputs,
  isInstruction,
  type PromptInput,
  readPromptInput,
} from "./continuation.js";

// These bound the memory, however long the traffic.
const REMEMBERED_REPLIES = 40_000;
const REMEMBERED_ATTEMPTS = 32;
const REMEMBERED_CHARACTERS = 16_000_000;
/** A reply at least this long that turns up inside a later message is taken for a summary. */
const SUMMARY_LENGTH = 80;

export type Cause = NonNullable<Finding["caused_by"]>;

/** The server's reply is not what the model wrote. */
export interface Misreading {
  /** Before this place in the raw output, the server read it rightly. */
  from: number;
  /** The finding that says so, unless its rule is off. */
  cause?: Cause;
}

export interface ConversationTurn {
  exchange: string;
  conversation: { id: string; firstSeen: Map<string, Cause> };
  number: number;
  /** The rule of its first fault, once it has been judged. */
  fault?: string;
  misreading?: Misreading;
}

/** The exchange that this one follows. */
export interface Previous {
  attempt: Attempt;
  /** Its reply, as this request has it. */
  sentBack: PastMessage;
  continuation: Continuation;
  /** The ids that the model wrote for its calls, where its raw output could be read. */
  writtenIds?: (string | null)[];
  misreading?: Misreading;
}

interface RecentExchange {
  attempt: Attempt;
  input: PromptInput;
  template?: string;
  writtenIds?: (string | null)[];
  characters: number;
}

const digest = (...parts: unknown[]): string =>
  createHash("sha1").update(stringifyJson(parts)).digest("base64");

// Clients re-space arguments, and some servers give every first call the same id.
const callKey = ({ id, name, arguments: text }: ToolCall): string =>
  digest(id, name, tryParseJson(text) ?? text);
const textKey = (asked: PastMessage | undefined, text: string): string => digest(asked?.text, text.trim());

const idKey = (id: unknown): string => digest("id", id);

/**
 * These find a turn whose ids the client has rewritten, or whose arguments it has filled in. Many conversations have
 * the same call or the same id, so the keys also hold the conversation's start, its length and its last message.
 */
function keysOfChangedCalls(history: PastMessage[], length: number, calls: ToolCall[]): string[] {
  if (calls.length === 0) return [];
  const opening = history.find((message) => !isInstruction(message));
  const place = digest(opening?.text, length, history[length - 1]?.text);
  const withoutIds = calls.map((call) => callKey({ ...call, id: null }));
  const withoutArguments = calls.map((call) => callKey({ ...call, arguments: "" }));
  const hasIds = calls.every(({ id }) => id !== null);
  return [digest(place, withoutIds), ...(hasIds ? [digest(place, withoutArguments)] : [])];
}

function follow(earlier: RecentExchange, now: RecentExchange, at: number): Continuation {
  return earlier.template === now.template ? compareInputs(earlier.input, now.input, at) : "replaced";
}

export class Conversations {
  readonly #byReply: LRUCache<string, ConversationTurn>;
  readonly #recent = new LRUCache<ConversationTurn, RecentExchange>({
    max: REMEMBERED_ATTEMPTS,
    maxSize: REMEMBERED_CHARACTERS,
    // The latest exchange is kept, however long it is.
    sizeCalculation: ({ characters }) => Math.min(characters + 1, REMEMBERED_CHARACTERS),
  });

  constructor(rememberedReplies = REMEMBERED_REPLIES) {
    // With `max`, the cache would set all its room aside at once, also for a run of one case.
    this.#byReply = new LRUCache({ maxSize: rememberedReplies, sizeCalculation: () => 1 });
  }

  /** Places an exchange in its conversation. Exchanges must come in the order in which they ended. */
  add(
    subject: Subject,
    attempt: Attempt,
    history: PastMessage[],
    writtenIds: Previous["writtenIds"],
  ): { turn: ConversationTurn; previous?: Previous } {
    const at = history.findLastIndex((_, index) => this.#turnOf(history, index));
    const sentBack = history[at];
    const stored = this.#byReply.get(idKey(subject.request.previous_response_id));
    const parent = stored ?? this.#turnOf(history, at) ?? this.#summarised(history);
    const conversation = parent?.conversation ?? { id: subject.id, firstSeen: new Map() };
    const turn = { exchange: subject.id, conversation, number: (parent?.number ?? 0) + 1 };
    const exchange: RecentExchange = {
      attempt,
      input: readPromptInput(subject.request, history),
      template: subject.recorded?.template,
      writtenIds,
      characters: history.reduce((sum, { text, reasoning }) => sum + text.length + reasoning.length, 0),
    };
    const earlier = parent && !stored ? this.#recent.peek(parent) : undefined;
    const previous = earlier &&
      sentBack && {
        attempt: earlier.attempt,
        writtenIds: earlier.writtenIds,
        sentBack,
        misreading: parent?.misreading,
        continuation: follow(earlier, exchange, at),
      };

    const { calls = [], content = "" } = attempt.reply ?? {};
    const keys = [...calls.map(callKey), ...(content.trim() ? [textKey(history.at(-1), content)] : [])];
    keys.push(...keysOfChangedCalls(history, history.length, calls));
    if (attempt.replyId) keys.push(idKey(attempt.replyId));
    for (const key of keys) this.#byReply.set(key, turn);
    this.#recent.set(turn, exchange);
    return { turn, previous };
  }

  /** The exchange whose reply held this call. */
  origin(call: ToolCall): ConversationTurn | undefined {
    return this.#byReply.get(callKey(call));
  }

  #turnOf(history: PastMessage[], index: number): ConversationTurn | undefined {
    const message = history[index];
    if (message?.role !== "assistant") return undefined;
    const asGiven =
      message.calls.map((call) => this.origin(call)).find(Boolean) ??
      this.#byReply.get(textKey(history[index - 1], message.text));
    if (asGiven || index !== history.findLastIndex(({ role }) => role === "assistant")) return asGiven;
    return keysOfChangedCalls(history, index, message.calls)
      .map((key) => this.#byReply.get(key))
      .find(Boolean);
  }

  /** After a full compaction, all that is left of a conversation is the summary that it ended with. */
  #summarised(history: PastMessage[]): ConversationTurn | undefined {
    return [...this.#recent].find(([, { attempt }]) => {
      const text = attempt.reply?.content.trim() ?? "";
      const middle = text.slice((text.length - SUMMARY_LENGTH) / 2, (text.length + SUMMARY_LENGTH) / 2);
      return (
        text.length >= SUMMARY_LENGTH && history.slice(0, 4).some((message) => message.text.includes(middle))
      );
    })?.[0];
  }
}
