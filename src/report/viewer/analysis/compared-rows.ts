// Lays two replies side by side, one row for each field and each value of an argument.
import { alignCalls, diffValues, memberPath } from "../../../assert/diff.js";
import { callValue, type Expectation, type ExpectedCall } from "../../../core/expectation.js";
import type { AttemptResult } from "../../../core/result.js";
import { isObject, type Json, member } from "../../../util/json.js";

/** A side that is `open` does not say what the field should be. */
export interface ComparedRow {
  path: string;
  left?: Json;
  right?: Json;
  open?: "left" | "right";
  differs: boolean;
}

type Open = ComparedRow["open"];

const openSide = (left: unknown, right: unknown): Open =>
  left === undefined ? "left" : right === undefined ? "right" : undefined;

export const sideOf = ({ reply, finish_reason }: AttemptResult): Expectation => ({
  reasoning_content: reply?.reasoning_content ?? null,
  content: reply?.content ?? null,
  tool_calls: reply?.tool_calls?.map((call) => callValue(call.function)) ?? null,
  finish_reason,
});

/** Goes into containers only as far as they differ. */
function valueRows(path: string, left: Json | undefined, right: Json | undefined, open: Open): ComparedRow[] {
  const differs = !open && diffValues(path, left, right).length > 0;
  if (differs && isObject(left) && isObject(right)) return memberRows(path, left, right, open);
  if (differs && Array.isArray(left) && Array.isArray(right))
    return (left.length > right.length ? left : right).flatMap((_, index) =>
      valueRows(`${path}[${index}]`, left[index], right[index], open),
    );
  return [{ path, left, right, open, differs }];
}

function memberRows(path: string, left: Json = {}, right: Json = {}, open: Open): ComparedRow[] {
  if (!isObject(left) || !isObject(right)) return valueRows(path, left, right, open);
  return [...new Set([...Object.keys(left), ...Object.keys(right)])].flatMap((key) =>
    valueRows(memberPath(path, key), member(left, key), member(right, key), open),
  );
}

function callRows(path: string, left: ExpectedCall | undefined, right: ExpectedCall | undefined, open: Open) {
  const argumentsOpen = open ?? (left && right && openSide(left.arguments, right.arguments));
  const values = [left?.arguments, right?.arguments];
  const compare = values.every((value) => value === undefined || isObject(value)) ? memberRows : valueRows;
  return [
    ...valueRows(`${path}.name`, left?.name, right?.name, open),
    ...compare(`${path}.arguments`, left?.arguments, right?.arguments, argumentsOpen),
  ];
}

export function comparedRows(left: Expectation, right: Expectation): ComparedRow[] {
  const textRows = (field: Exclude<keyof Expectation, "tool_calls">): ComparedRow[] => {
    const [a, b] = [left[field], right[field]];
    // Only the indentation of the first line is outer whitespace that means something.
    const body = (text?: string | null) =>
      text?.trimEnd().replace(field === "content" ? /^\s*\n/ : /^\s+/, "") || undefined;
    return body(a) || body(b) ? valueRows(field, body(a), body(b), openSide(a, b)) : [];
  };
  return [
    ...textRows("reasoning_content"),
    ...textRows("content"),
    ...alignCalls(left.tool_calls ?? [], right.tool_calls ?? []).flatMap(({ index, expected, actual }) =>
      callRows(`tool_calls[${index}]`, expected, actual, openSide(left.tool_calls, right.tool_calls)),
    ),
    ...textRows("finish_reason"),
  ];
}
