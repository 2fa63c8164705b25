import { type Json, stringifyJson } from "../model/json.js";
import { isDescribedMatcher } from "../model/matcher.js";
import type { Difference } from "../model/result.js";
import { clip } from "../model/text.js";

const show = (value: Json): string => clip(stringifyJson(value), 60);

function describeOne({ path, expected, actual, offset }: Difference): string {
  if (actual === undefined) return `${path} is missing`;
  if (expected === undefined) return `${path} is unexpected`;
  if (offset === undefined && isDescribedMatcher(expected))
    return `${path} does not fit ${clip(expected, 60)}`;
  if (offset === undefined || path === "finish_reason")
    return `${path} is ${show(actual)}, not ${show(expected)}`;
  if (actual === "") return `${path} is empty`;
  if (expected === "") return `${path} should be empty`;
  return `${path} differs at character ${offset}`;
}

/** The first difference in words, and how many follow. */
export function describe([first, ...rest]: Difference[]): string {
  return `${first ? describeOne(first) : "nothing differs"}${rest.length > 0 ? ` (and ${rest.length} more)` : ""}`;
}
