import { defineFault } from "../core/fault.js";
import type { Difference } from "../core/result.js";
import { type Json, stringifyJson } from "../util/json.js";
import { clip } from "../util/text.js";

const show = (value: Json): string => clip(stringifyJson(value), 60);

function describeOne({ path, expected, actual, offset, matcher }: Difference): string {
  if (actual === undefined) return `${path} is missing`;
  if (expected === undefined) return `${path} is unexpected`;
  if (matcher) return `${path} does not fit ${clip(String(expected), 60)}`;
  if (offset === undefined || path === "finish_reason")
    return `${path} is ${show(actual)}, not ${show(expected)}`;
  if (actual === "") return `${path} is empty`;
  if (expected === "") return `${path} should be empty`;
  return `${path} differs at character ${offset}`;
}

function kindOfChange({ path, expected, actual }: Difference): string {
  const [, field, part = ""] = /^(\w+)(?:\[\d+\](\.\w+)?)?/.exec(path) ?? [];
  if (actual === undefined || actual === "") return `${field}${part} missing`;
  return `${field}${part} ${expected === undefined || expected === "" ? "unexpected" : "changed"}`;
}

/** The ends at which a string has lost whitespace, if that is all that happened to it. */
function listTrimmedEnds({ expected, actual }: Difference): string[] {
  if (typeof expected !== "string" || typeof actual !== "string" || !actual.trim()) return [];
  if (expected.trim() !== actual.trim()) return [];
  const lostStart = actual.trimEnd().length < expected.trimEnd().length;
  const lostEnd = actual.trimStart().length < expected.trimStart().length;
  return [...(lostStart ? ["start"] : []), ...(lostEnd ? ["end"] : [])];
}

export type DifferenceParams = {
  /** The first difference in words, and how many follow. */
  summary: string;
  /** What differs in which way, such as `tool_calls.arguments changed`. */
  changes: string[];
  /** `start`, `end` or both, where strings have lost whitespace there. */
  trimmed?: string[];
};

export function differenceParams(differences: Difference[]): DifferenceParams {
  const [first, ...rest] = differences;
  const more = rest.length > 0 ? ` (and ${rest.length} more)` : "";
  const trimmed = [...new Set(differences.flatMap(listTrimmedEnds))].sort();
  return {
    summary: `${first ? describeOne(first) : "nothing differs"}${more}`,
    changes: [...new Set(differences.map(kindOfChange))].sort(),
    ...(trimmed.length > 0 && { trimmed }),
  };
}

/** Declares a kind of fault that consists of the differences between two replies. */
export const defineDifference = (code: string, lead: string) =>
  defineFault(code, ({ summary }: DifferenceParams) => `${lead}: ${summary}.`, ["changes", "trimmed"]);
