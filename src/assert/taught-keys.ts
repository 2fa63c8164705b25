// A model that writes a call as its prompt shows it is not at fault, although its format has other keys.
import type { Reading } from "../core/reading.js";
import type { Format } from "../formats/format.js";
import { anyOf, escapeRegExp } from "../util/text.js";
import type { RuleContext } from "./rule-context.js";

export interface TaughtKey {
  key: string;
  /** Where the output has it. */
  offset: number;
  by: "client" | "template";
}

export function findTaughtKey(
  { callOpeners, weakOpeners = [] }: Format,
  { malformations }: Reading,
  { attempt: { raw = "", prompt }, observed, history }: RuleContext,
): TaughtKey | undefined {
  const { offset } = malformations.find(({ intentClear }) => !intentClear) ?? {};
  const key = offset === undefined ? undefined : /^"(\w+)"\s*:/.exec(raw.slice(offset))?.[1];
  if (offset === undefined || key === undefined) return undefined;
  const openers = anyOf(callOpeners.filter((opener) => !weakOpeners.includes(opener)));
  // A template's source has its line breaks and quotes escaped.
  const example = new RegExp(
    String.raw`(?:${openers})(?:\s|\\n|\[)*\{[^{}]{0,200}"${escapeRegExp(key)}\\?"\s*:`,
  );
  const shownBy = history.filter(({ text }) => example.test(text));
  if (shownBy.some(({ role }) => role !== "assistant")) return { key, offset, by: "client" };
  // The model's own earlier slip, sent back as text, teaches nothing.
  const isInPrompt = shownBy.length === 0 && example.test(prompt ?? observed.template ?? "");
  return isInPrompt ? { key, offset, by: "template" } : undefined;
}
