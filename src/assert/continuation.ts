// How a request differs from the one before it, in the part that the two should share.
import type { PastMessage } from "../core/history.js";
import { declaredTools } from "../core/request.js";
import { asArray, asObject, type JsonObject } from "../util/json.js";

/** A client that changes one of these wants another prompt, or another model. */
const SETTINGS = [
  "model",
  "chat_template_kwargs",
  "reasoning_effort",
  "reasoning_format",
  "thinking_budget_tokens",
  "response_format",
];
/** Two texts that share less of their words than this are different texts, and not one that was edited. */
const SHARED_BY_AN_EDIT = 0.7;

/** What a request gives the template. It holds no media, so that it is small enough to keep. */
export interface PromptInput {
  history: PastMessage[];
  /** For each message, how many of its parts are not text. */
  media: number[];
  toolNames: string[];
  tools: string;
  settings: string;
}

/** The first place in which the client changed what it had sent before. */
export interface Change {
  part: "tool-order" | "tools" | "instructions" | "history";
  path: string;
  before: string;
  after: string;
  /** It is in a part that many templates leave out, so only the prompt can tell whether it matters. */
  mayNotBeRendered?: boolean;
}

/** `replaced` is a compaction, a side request or a change of settings, none of which is meant to continue the prompt. */
export type Continuation = "extended" | "replaced" | Change;

// An integer beyond 2^53 is a bigint, and the native writer is much the faster.
const toText = (value: unknown): string =>
  JSON.stringify(value, (_, each) => (typeof each === "bigint" ? String(each) : each)) ?? "";

const countMedia = (message: unknown): number =>
  asArray(asObject(message).content).filter((part) => asObject(part).text === undefined).length;

export function readPromptInput(request: JsonObject, history: PastMessage[]): PromptInput {
  return {
    history,
    media: asArray(request.messages).map(countMedia),
    toolNames: declaredTools(request).map(({ name }) => name),
    tools: toText(request.tools),
    settings: toText([...SETTINGS.map((name) => request[name]), request.tool_choice === "none"]),
  };
}

export const isInstruction = ({ role }: PastMessage): boolean => role === "system" || role === "developer";

const listWords = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

function isEditOf(before: string, after: string): boolean {
  const [oldWords, newWords] = [listWords(before), listWords(after)];
  const unused = new Map<string, number>();
  for (const word of oldWords) unused.set(word, (unused.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of newWords) {
    const left = unused.get(word) ?? 0;
    if (left > 0) shared++;
    unused.set(word, left - 1);
  }
  return shared >= SHARED_BY_AN_EDIT * Math.max(oldWords.length, newWords.length);
}

const haveSameCalls = (a: PastMessage, b: PastMessage): boolean =>
  a.calls.length === b.calls.length &&
  a.calls.every((call, index) => {
    const other = b.calls[index];
    return call.id === other?.id && call.name === other.name && call.arguments === other.arguments;
  });

function compareMessages(before: PastMessage, after: PastMessage): Continuation {
  const { path } = after;
  if (before.role !== after.role) return "replaced";
  if (before.text !== after.text) {
    if (!isEditOf(before.text, after.text)) return "replaced";
    const part = isInstruction(after) ? "instructions" : "history";
    const mayNotBeRendered = before.text.trim() === after.text.trim();
    return { part, path, before: before.text, after: after.text, mayNotBeRendered };
  }
  const inHistory = { part: "history", path, mayNotBeRendered: true } as const;
  if (before.reasoning !== after.reasoning)
    return { ...inHistory, before: before.reasoning, after: after.reasoning };
  if (haveSameCalls(before, after)) return "extended";
  const [oldCalls, newCalls] = [toText(before.calls), toText(after.calls)];
  return isEditOf(oldCalls, newCalls) ? { ...inHistory, before: oldCalls, after: newCalls } : "replaced";
}

function compareTools(before: PromptInput, after: PromptInput): Continuation {
  if (before.tools === after.tools) return "extended";
  if (before.toolNames.length === 0 || after.toolNames.length === 0) return "replaced";
  const [oldOrder, newOrder] = [before.toolNames.join(", "), after.toolNames.join(", ")];
  const sameNames = before.toolNames.toSorted().join() === after.toolNames.toSorted().join();
  if (oldOrder === newOrder)
    return { part: "tools", path: "tools", before: before.tools, after: after.tools, mayNotBeRendered: true };
  return { part: sameNames ? "tool-order" : "tools", path: "tools", before: oldOrder, after: newOrder };
}

/** `shared` is the number of messages in `after` that come before the reply to `before`. */
export function compareInputs(before: PromptInput, after: PromptInput, shared: number): Continuation {
  if (before.settings !== after.settings || before.history.length !== shared) return "replaced";
  const changes: Change[] = [];
  const inTools = compareTools(before, after);
  if (inTools === "replaced") return inTools;
  if (inTools !== "extended") changes.push(inTools);
  for (const [index, message] of before.history.entries()) {
    if (before.media[index] !== after.media[index]) return "replaced";
    const outcome = compareMessages(message, after.history[index] ?? message);
    if (outcome === "replaced") return outcome;
    if (outcome !== "extended") changes.push(outcome);
  }
  return changes.find(({ mayNotBeRendered }) => !mayNotBeRendered) ?? changes[0] ?? "extended";
}
