// A prompt or a reply that does not fit the server's context.

import type { Client } from "../../core/clients.js";
import { type Advice, changeClient, defineFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { stringifyJson } from "../../util/json.js";
import { findDroppedMessages } from "../dropped-messages.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { countFewestTokens, listSureTexts, totalLength } from "../token-bounds.js";
import { adviceFor } from "./advice.js";
import { type Blame, error } from "./verdict.js";

/** Ordinary text has fewer characters to a token, so most prompts need no closer look. */
const SUSPICIOUS_TOKEN_LENGTH = 6;
/** A count below this is a placeholder, such as a gateway's 0. */
const SMALLEST_CUT_PROMPT = 128;
/** A text with fewer tokens than this may fit the smallest of contexts. */
const SMALLEST_OVERFLOW = 1024;
/** The tokens that a template puts around the newest messages. */
const TURN_OVERHEAD = 64;

const WRAPPED_RESULT = /^\s*<tool_response>.*<\/tool_response>\s*$/s;

const refused = defineFault(
  "refused",
  ({ promptTokens, contextSize }: { promptTokens?: number; contextSize?: number }) => {
    const prompt = promptTokens === undefined ? "The request" : `The request's ${promptTokens} tokens`;
    const room = contextSize === undefined ? "context" : `context of ${contextSize}`;
    return `${prompt} did not fit the server's ${room}.`;
  },
);

const cutInSilence = defineFault(
  "prompt-cut",
  ({ characters, promptTokens }: { characters: number; promptTokens: number }) =>
    `The server counted ${promptTokens} tokens for ${characters} characters of text, so it cut the prompt and did not say so.`,
);

const messagesDropped = defineFault(
  "messages-dropped",
  ({ first, contextSize }: { first: string; contextSize?: number }) => {
    const size = contextSize === undefined ? "" : ` of ${contextSize} tokens`;
    return `To fit its context${size}, the server left the oldest messages out of the prompt, from ${first} on, and did not say so.`;
  },
);

const promptFillsContext = defineFault(
  "prompt-fills-context",
  ({ contextSize }: { contextSize: number }) =>
    `The prompt is longer than the context of ${contextSize} tokens, so the server cut it and did not say so.`,
);

const userMessageCut = defineFault(
  "user-message-cut",
  ({ characters }: { characters: number }) =>
    `The template found no user message, although the request has one. The server seems to have cut it, to fit ${characters} characters into its context.`,
);

const contextFilled = defineFault(
  "reply-cut",
  ({ promptTokens, contextSize }: { promptTokens?: number; contextSize?: number }) => {
    const size = contextSize === undefined ? "" : ` of ${contextSize} tokens`;
    const share = promptTokens === undefined ? "" : ` The prompt took ${promptTokens}.`;
    return `The reply ended because the context${size} was full.${share}`;
  },
);

const CONTEXT_SETTINGS: Record<Client, string> = {
  "claude-code": "the variable CLAUDE_CODE_MAX_CONTEXT_TOKENS",
  codex: "model_context_window in config.toml",
  opencode: "the model's limit.context in opencode.json",
  pi: "the model's contextWindow in models.json",
  "qwen-code": "generationConfig.contextWindowSize in settings.json",
  hermes: "model.context_length in config.yaml",
  cline: "the context window in the provider's settings",
};

export function tellClientOfContext({ subject: { client } }: RuleContext): Advice {
  const setting = client ? ` Its setting is ${CONTEXT_SETTINGS[client]}.` : "";
  return changeClient(
    "set-context-window",
    `Or give the client the server's real context size, so that it shortens the history in time.${setting}`,
  );
}

export const blameContext = (context: RuleContext): Blame => [
  "server",
  [...adviceFor(context, "raise-context"), tellClientOfContext(context)],
];

/** A server that drops the oldest messages to make room may drop the only one of the user's. */
export function lostUserMessage({ error, history, observed }: RuleContext): boolean {
  if (error?.topic !== "no-user-message") return false;
  // Templates do not count a message that only wraps a tool's result.
  const asks = history.some(({ role, text }) => role === "user" && text.trim() && !WRAPPED_RESULT.test(text));
  return asks && countFewestTokens(listSureTexts(history)) > (observed.contextSize ?? SMALLEST_OVERFLOW);
}

function checkFailure(context: RuleContext): Verdict[] {
  const { attempt, observed, history, error: said } = context;
  const tooLarge = said?.kind === "context-size";
  if (!tooLarge && !lostUserMessage(context)) return [];
  const fault = tooLarge
    ? refused({ contextSize: observed.contextSize, ...said.sizes })
    : userMessageCut({ characters: totalLength(listSureTexts(history)) });
  const verdict = error(fault, blameContext(context), quote("error", attempt.failure?.message ?? ""));
  return [{ ...verdict, recurs: true }];
}

function asksForCut({ subject: { request } }: RuleContext): boolean {
  return request.truncation === "auto" || request.truncate_prompt_tokens !== undefined;
}

/** Some servers count only the tokens that were not in their cache, and do not say how many were. */
function mayCountOnlyNewTokens({ attempt, history }: RuleContext, promptTokens: number): boolean {
  const lastReply = history.findLastIndex(({ role }) => role === "assistant");
  if (attempt.cachedTokens !== undefined || lastReply < 0) return false;
  const newest = history
    .slice(lastReply)
    .flatMap(({ text, reasoning, calls }) => [text, reasoning, stringifyJson(calls)]);
  const added = listSureTexts(history.slice(lastReply));
  return promptTokens >= countFewestTokens(added) && promptTokens <= totalLength(newest) + TURN_OVERHEAD;
}

function checkCount(context: RuleContext): Verdict[] {
  const { attempt, history, observed } = context;
  const { promptTokens = 0, prompt } = attempt;
  // A scripted server is given all the context that its case needs.
  if (observed.author === "script") return [];
  if (promptTokens < SMALLEST_CUT_PROMPT || asksForCut(context)) return [];
  // What a template leaves out of a known prompt is the audit's to report.
  const texts = prompt === undefined ? listSureTexts(history) : [prompt];
  const characters = totalLength(texts);
  if (characters < SUSPICIOUS_TOKEN_LENGTH * promptTokens) return [];
  if (countFewestTokens(texts) <= Math.max(promptTokens, SMALLEST_OVERFLOW)) return [];
  if (mayCountOnlyNewTokens(context, promptTokens)) return [];
  return [{ ...error(cutInSilence({ characters, promptTokens }), blameContext(context)), recurs: true }];
}

/** Where the prompt or the size of the context is known, a cut needs no guess from the length of the text. */
function checkKnownCut(context: RuleContext): Verdict[] {
  const { contextSize, engine } = context.observed;
  if (!engine.dropsOldestMessages) return [];
  const { prompt = "", promptTokens = 0 } = context.attempt;
  const [first] = findDroppedMessages(context);
  const blame = blameContext(context);
  if (first) {
    const fault = messagesDropped({ first: first.path, contextSize });
    return [{ ...error(fault, blame, quote(`request.${first.path}`, first.text)), recurs: true }];
  }
  if (contextSize === undefined) return [];
  const isTooLong = Math.max(promptTokens, countFewestTokens([prompt])) >= contextSize;
  return isTooLong ? [{ ...error(promptFillsContext({ contextSize }), blame), recurs: true }] : [];
}

function checkEnd(context: RuleContext): Verdict[] {
  const { attempt, observed, cut } = context;
  const { promptTokens, completionTokens = 0 } = attempt;
  const { contextSize } = observed;
  if (cut?.by !== "limit") return [];
  const reachedOwnLimit = cut.limit !== undefined && completionTokens >= cut.limit;
  const usedAll = contextSize !== undefined && (promptTokens ?? 0) + completionTokens >= contextSize;
  if (!attempt.contextFull && (!usedAll || reachedOwnLimit)) return [];
  return [error(contextFilled({ promptTokens, contextSize }), blameContext(context))];
}

function checkRoom(context: RuleContext): Verdict[] {
  const { lackOfRoom } = context.observed;
  return lackOfRoom ? [error(lackOfRoom, ["server", adviceFor(context, "raise-context")])] : [];
}

export const contextOverflow: Rule = {
  id: "context-overflow",
  description:
    "The prompt does not fit the context, and the server refused it or cut it in silence. Or the context filled up before the reply had ended, or leaves an agent of `--client` no room to work.",
  blames: "server",
  needsNoOutput: true,
  countsTokens: true,
  check(context) {
    const known = checkKnownCut(context);
    if (known.length > 0) return known;
    if (context.attempt.failure) return checkFailure(context);
    const seen = [...checkCount(context), ...checkEnd(context)];
    return seen.length > 0 ? seen : checkRoom(context);
  },
};
