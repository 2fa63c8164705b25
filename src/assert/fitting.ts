import { callValue, type Expectation } from "../core/expectation.js";
import { describeMatcher, isMatcher, type Matcher } from "../core/matcher.js";
import type { Reply } from "../core/reply.js";
import {
  asArray,
  asObject,
  isObject,
  type Json,
  type JsonObject,
  member,
  objectsIn,
  stringifyJson,
} from "../util/json.js";
import { diffValues } from "./diff.js";
import type { RuleContext } from "./rule-context.js";
import { withTimeLimit } from "./schema-check/patterns.js";

function matchesPattern(pattern: string, text: string): boolean {
  try {
    return withTimeLimit(() => new RegExp(pattern, "u").test(text));
  } catch {
    return false;
  }
}

const fits = (wanted: Json | undefined, actual: Json | undefined): boolean =>
  diffValues("", fitted(wanted, actual), actual).length === 0;

function meets(matcher: Matcher, actual: Json | undefined): boolean {
  if ("$any" in matcher) return actual !== undefined && actual !== null && actual !== "";
  if ("$one_of" in matcher) return matcher.$one_of.some((option) => fits(option, actual));
  if ("$pattern" in matcher) return typeof actual === "string" && matchesPattern(matcher.$pattern, actual);
  if (Array.isArray(actual)) return actual.some((item) => fits(matcher.$contains, item));
  return (
    typeof actual === "string" && typeof matcher.$contains === "string" && actual.includes(matcher.$contains)
  );
}

function fitted(wanted: Json | undefined, actual: Json | undefined): Json | undefined {
  // Some tools take a `$contains` of their own. Where the reply has that key too, it is data.
  if (isMatcher(wanted) && !stringifyJson(actual).includes(`"${Object.keys(wanted)[0]}`))
    return meets(wanted, actual) ? actual : describeMatcher(wanted);
  if (Array.isArray(wanted)) return wanted.map((item, at) => fitted(item, asArray(actual)[at]) ?? null);
  if (!isObject(wanted)) return wanted;
  const entries = Object.entries(wanted as JsonObject);
  return Object.fromEntries(entries.map(([key, item]) => [key, fitted(item, member(asObject(actual), key))]));
}

/** Each expected call takes the first free call that fits it, and the rest take what has their name. */
function fittedCalls(wanted: JsonObject[], reply: Reply, anyOrder: boolean): Json[] {
  const actual = reply.calls.map(callValue);
  const places: number[] = wanted.map(() => -1);
  const taken = new Set<number>();
  for (const withArguments of [true, false])
    for (const [at, call] of wanted.entries()) {
      if (places[at] !== -1) continue;
      places[at] = actual.findIndex(
        (other, place) =>
          !taken.has(place) &&
          fits(call.name, other.name) &&
          (!withArguments || call.arguments === undefined || fits(call.arguments, other.arguments)),
      );
      taken.add(places[at]);
    }
  const calls = wanted.map((call, at) => ({
    place: places[at] ?? -1,
    call: fitted(call, actual[places[at] ?? -1]) ?? null,
  }));
  return (anyOrder && !places.includes(-1) ? calls.toSorted((a, b) => a.place - b.place) : calls).map(
    ({ call }) => call,
  );
}

/** A live model may make the calls of one turn in any order. */
export function resolveExpectation({ subject, observed, attempt }: RuleContext): Expectation | undefined {
  const { reply } = attempt;
  const { expect, matching } = subject;
  if (!expect || !reply || !(matching || observed.live)) return expect;
  const { tool_calls: calls, ...texts } = matching ?? (expect as JsonObject);
  const actual = {
    content: reply.content.trim(),
    reasoning_content: reply.reasoning.trim(),
    finish_reason: reply.finishReason,
  };
  const tool_calls = calls && fittedCalls(objectsIn(calls), reply, observed.live === true);
  return { ...asObject(fitted(texts, actual)), tool_calls } as Expectation;
}
