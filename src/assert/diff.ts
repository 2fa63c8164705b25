import { diffArrays } from "diff/lib/diff/array.js";
import { callValue, type Expectation, type ExpectedCall, FIELDS, type Field } from "../core/expectation.js";
import type { Reply } from "../core/reply.js";
import type { Difference } from "../core/result.js";
import { isObject, type Json, member } from "../util/json.js";

/**
 * Alignment is quadratic in the calls that differ, and a model in a loop writes thousands.
 * Past this, they pair in order, and by name too if their counts differ.
 */
const MAX_CALL_EDITS = 256;

export function firstDifference(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index > 0 && /[\ud800-\udbff]/.test(a.charAt(index - 1)) ? index - 1 : index;
}

/** The length of the ending that two texts share. It cuts no character in two. */
export function commonEnd(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length < most && a.charCodeAt(a.length - 1 - length) === b.charCodeAt(b.length - 1 - length))
    length++;
  return /[\udc00-\udfff]/.test(a.charAt(a.length - length)) ? length - 1 : length;
}

const exact = (value: Json | undefined): Json | undefined =>
  typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;

export const memberPath = (path: string, key: string): string =>
  /^[\p{L}_$][\p{L}\d_$-]*$/u.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;

/** Key order does not count. Types, characters and digits do. */
export function diffValues(path: string, expected: Json | undefined, actual: Json | undefined): Difference[] {
  if (isObject(expected) && isObject(actual))
    return [...new Set([...Object.keys(expected), ...Object.keys(actual)])].flatMap((key) =>
      diffValues(memberPath(path, key), member(expected, key), member(actual, key)),
    );
  if (Array.isArray(expected) && Array.isArray(actual))
    return (expected.length > actual.length ? expected : actual).flatMap((_, index) =>
      diffValues(`${path}[${index}]`, expected[index], actual[index]),
    );
  if (exact(expected) === exact(actual)) return [];
  if (typeof expected === "string" && typeof actual === "string")
    return [{ path, expected, actual, offset: firstDifference(expected, actual) }];
  return [{ path, expected, actual }];
}

function diffCall(
  path: string,
  expected: ExpectedCall | undefined,
  actual: ExpectedCall | undefined,
): Difference[] {
  if (!expected || !actual) return [{ path, expected, actual }];
  return diffValues(path, expected, expected.arguments === undefined ? { name: actual.name } : actual);
}

export interface CallPair {
  /** The place among the expected calls, or among the actual ones for a call that was not expected. */
  index: number;
  expected?: ExpectedCall;
  actual?: ExpectedCall;
}

/** Equal calls are paired first, so that one missing call does not mark all the later ones. */
export function alignCalls(expected: ExpectedCall[], actual: ExpectedCall[]): CallPair[] {
  const comparator = (a: ExpectedCall, b: ExpectedCall): boolean => diffCall("", a, b).length === 0;
  const pairs: CallPair[] = [];
  const missing: CallPair[] = [];
  const extra: CallPair[] = [];
  const pairUp = (): void => {
    const oneForOne = missing.length === extra.length;
    for (const pair of missing.splice(0)) {
      const partner = oneForOne ? 0 : extra.findIndex((other) => other.actual?.name === pair.expected?.name);
      pairs.push({ ...pair, actual: partner < 0 ? undefined : extra.splice(partner, 1)[0]?.actual });
    }
    pairs.push(...extra.splice(0));
  };
  const changes = diffArrays(expected, actual, { comparator, maxEditLength: MAX_CALL_EDITS }) ?? [
    { added: false, removed: true, count: expected.length },
    { added: true, removed: false, count: actual.length },
  ];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (!added && !removed) pairUp();
    for (let left = count; left > 0; left--) {
      if (removed) missing.push({ index: from, expected: expected[from++] });
      else if (added) extra.push({ index: to, actual: actual[to++] });
      else pairs.push({ index: from, expected: expected[from++], actual: actual[to++] });
    }
  }
  pairUp();
  return pairs;
}

function diffCalls(expected: ExpectedCall[], actual: ExpectedCall[]): Difference[] {
  return alignCalls(expected, actual).flatMap((pair) =>
    diffCall(`tool_calls[${pair.index}]`, pair.expected, pair.actual),
  );
}

const textOf = (reply: Reply, field: "content" | "reasoning_content"): string =>
  field === "content" ? reply.content : reply.reasoning;

function diffField(field: Field, expected: Expectation, reply: Reply): Difference[] {
  if (expected[field] === undefined) return [];
  if (field === "tool_calls") return diffCalls(expected.tool_calls ?? [], reply.calls.map(callValue));
  if (field === "finish_reason") return diffValues(field, expected.finish_reason || null, reply.finishReason);
  return diffValues(field, (expected[field] ?? "").trim(), textOf(reply, field).trim());
}

/** How a reply departs from an expectation, leaving aside the outer whitespace of its text. */
export function diffReply(expected: Expectation, reply: Reply): Difference[] {
  return FIELDS.flatMap((field) => diffField(field, expected, reply));
}

/** The one kind of outer whitespace that carries meaning: the indentation of the content's first line. */
export function diffIndentation({ content }: Expectation, reply: Reply): Difference[] {
  if (!content?.trim() || content.trim() !== reply.content.trim()) return [];
  const fromFirstLine = (text: string): string => text.trimEnd().replace(/^\s*\n/, "");
  return diffValues("content", fromFirstLine(content), fromFirstLine(reply.content));
}

export function fieldOf({ path }: Difference): Field {
  return path.replace(/\[.*/s, "") as Field;
}
