// In `expect`, a matcher stands for any value that fits it, since a live model has many right answers.
import { isObject, type Json, stringifyJson } from "../util/json.js";

export type Matcher = { $contains: Json } | { $pattern: string } | { $one_of: Json[] } | { $any: true };

export function isMatcher(value: unknown): value is Matcher {
  if (!isObject(value) || Object.keys(value).length !== 1) return false;
  const { $contains, $pattern, $one_of, $any } = value;
  return $contains !== undefined || typeof $pattern === "string" || Array.isArray($one_of) || $any === true;
}

/** The first key in a value that looks meant as a matcher, and makes none. */
export function mistypedMatcher(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const key = isMatcher(value)
    ? undefined
    : Object.keys(value).find((name) => /^\$(?:contains?|pattern|one[_-]?of|any)$/i.test(name));
  return key ?? Object.values(value).map(mistypedMatcher).find(Boolean);
}

/** Every matcher in a value, also those inside others. */
export function matchersIn(value: unknown): Matcher[] {
  const inner = typeof value === "object" && value !== null ? Object.values(value).flatMap(matchersIn) : [];
  return isMatcher(value) ? [value, ...inner] : inner;
}

/** What a report shows as the expected value, where the reply does not fit. */
export function describeMatcher(matcher: Matcher): string {
  if ("$contains" in matcher) return `‹contains ${stringifyJson(matcher.$contains)}›`;
  if ("$pattern" in matcher) return `‹matches /${matcher.$pattern}/›`;
  return "$one_of" in matcher
    ? `‹one of ${matcher.$one_of.map((each) => stringifyJson(each)).join(", ")}›`
    : "‹any value›";
}

export function withMatchersDescribed(value: Json | undefined): Json | undefined {
  if (isMatcher(value)) return describeMatcher(value);
  if (Array.isArray(value)) return value.map((item) => withMatchersDescribed(item) ?? null);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withMatchersDescribed(item)]));
}
