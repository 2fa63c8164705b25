// Whether a context is large enough. Neither it nor the prompt need be known exactly: what lies between yes and no is a condition.
import type { Finding } from "../../core/result.js";
import type { ContextLimit } from "../../engines/set-up.js";

const REPLY_TOKENS = 1024;
/** About 300 lines of code. */
const FILE_TOKENS = 3072;
/** What an agent needs beside its first request to get anything done. */
export const ROOM_TO_WORK = REPLY_TOKENS + FILE_TOKENS;

export interface TokenRange {
  least: number;
  most: number;
}

export interface Condition {
  /** The context with which it holds. Of several conditions, the one that asks for most is given. */
  tokens: number;
  /** The rest of the verdict's line. */
  text: string;
}

/** Neither, where there is room for certain. */
export interface RoomVerdict {
  fault?: Finding;
  condition?: Condition;
}

export const spellNumber = (count: number): string => count.toLocaleString("en");

function toFault(promptTokens: number, room: number, contextSize: number, advice?: string): Finding {
  const besides = room > 0 ? `, a reply and a file that is read take ${spellNumber(room)} more` : "";
  return {
    rule: "context-overflow",
    severity: "error",
    layer: "server",
    code: "too-small",
    params: { promptTokens, contextSize },
    fingerprint: "context-overflow/server/too-small",
    message: `The request needs ${spellNumber(promptTokens)} tokens or more${besides}, and the server's context has ${spellNumber(contextSize)} for it.`,
    evidence: {},
    next: advice,
  };
}

export function judgeRoom(prompt: TokenRange, limit: ContextLimit, room = ROOM_TO_WORK): RoomVerdict {
  const { size, doubt, advice } = limit;
  if (size !== undefined && size < prompt.least + room)
    return { fault: toFault(prompt.least, room, size, advice) };
  const certain = (doubt ? doubt.least : size) ?? 0;
  if (certain >= prompt.most + room) return {};
  const tokens = Math.ceil((prompt.most + room) / 1000) * 1000;
  const known = size === undefined ? undefined : `it gets ${spellNumber(size)}, which may be too few`;
  const reason = doubt?.reason ?? known;
  const text = `if each request gets at least ${spellNumber(tokens)} tokens of context`;
  return { condition: { tokens, text: reason ? `${text} (${reason})` : text } };
}
