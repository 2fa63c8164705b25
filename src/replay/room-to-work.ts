// Whether a context is large enough. Neither it nor the prompt need be known exactly: what lies between yes and no is a condition.
import { PROFILES } from "../cases/profiles/cases.js";
import type { Client } from "../core/clients.js";
import type { Finding } from "../core/result.js";
import type { Program } from "../engines/program.js";
import type { ContextLimit, Settings } from "../engines/set-up.js";
import { type JsonObject, stringifyJson } from "../util/json.js";

const REPLY_TOKENS = 1024;
/** About 300 lines of code. */
const FILE_TOKENS = 3072;
/** What an agent needs beside its first request to get anything done. */
export const ROOM_TO_WORK = REPLY_TOKENS + FILE_TOKENS;

/** The agents' real prompts have about four characters to a token. */
const CHARACTERS_IN_A_TOKEN = { most: 5, least: 3 };
/** A context with a token for this many characters is large enough whatever the tokenizer. */
const SAFE_CHARACTERS_IN_A_TOKEN = 2;
/** A profile is as long as the agent's request, but its filler can take a fifth more tokens than the agent's prose. */
const LEAST_SHARE_OF_PROFILE = 0.8;

export interface TokenRange {
  least: number;
  most: number;
}

export interface Condition {
  /** The context with which it holds. Of several conditions, the one that asks for most is given. */
  tokens: number;
  /** A clause that can follow "if". */
  text: string;
}

/** Neither, where there is room for certain. */
export interface RoomVerdict {
  fault?: Finding;
  condition?: Condition;
}

export const spellNumber = (count: number): string => count.toLocaleString("en");

/** Where a server does not show its prompt, the messages and the tools stand in for it. */
export const standInForPrompt = ({ messages, tools }: JsonObject): string => stringifyJson([messages, tools]);

export const estimateTokens = (prompt: string): TokenRange => ({
  least: Math.floor(prompt.length / CHARACTERS_IN_A_TOKEN.most),
  most: Math.ceil(prompt.length / CHARACTERS_IN_A_TOKEN.least),
});

/** Counting may start a server, which a prompt that is sure to fit does not need. */
export async function measurePrompt(
  prompt: string,
  limit: ContextLimit,
  server: Program,
  settings: Settings,
): Promise<TokenRange> {
  const generous = { least: 0, most: prompt.length / SAFE_CHARACTERS_IN_A_TOKEN };
  const rough = judgeRoom(generous, limit);
  if (!rough.fault && !rough.condition && !limit.reservesReply) return generous;
  const counted = await server.countTokens(prompt, settings);
  if (counted === undefined) return estimateTokens(prompt);
  return { least: Math.floor(counted * LEAST_SHARE_OF_PROFILE), most: counted };
}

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
  const text = `each request gets at least ${spellNumber(tokens)} tokens of context`;
  return { condition: { tokens, text: reason ? `${text} (${reason})` : text } };
}

/** An agent may demand more context than its requests need, on which `needed` is the verdict. */
export function withDemand(
  needed: RoomVerdict,
  client: Client | undefined,
  limit: ContextLimit,
): RoomVerdict {
  const { title, leastContext } = client ? PROFILES[client] : {};
  if (leastContext === undefined) return needed;
  const demanded = judgeRoom({ least: leastContext, most: leastContext }, limit, 0);
  const fault = needed.fault ?? demanded.fault;
  if (!fault) return { condition: demanded.condition ?? needed.condition };
  const demand = `${title} demands a context of at least ${spellNumber(leastContext)} tokens`;
  const { contextSize } = fault.params ?? {};
  return {
    fault: {
      ...fault,
      params: { ...(needed.fault ? fault.params : { contextSize }), leastContext },
      message: needed.fault
        ? `${fault.message} ${demand}.`
        : `${demand}, and the server's has ${spellNumber(Number(contextSize))}.`,
    },
  };
}
