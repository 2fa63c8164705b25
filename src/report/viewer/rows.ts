// Lays an expectation and a reply side by side, one row for each field and argument.
import { alignCalls, diffValues, memberPath } from "../../assert/diff.js";
import { callValue, type Expectation, type ExpectedCall } from "../../model/expectation.js";
import { isObject, type Json, member } from "../../model/json.js";
import type { AttemptResult } from "../../model/result.js";

export interface ComparedRow {
  path: string;
  expected?: Json;
  actual?: Json;
  checked: boolean;
  differs: boolean;
}

function row(
  path: string,
  expected: Json | undefined,
  actual: Json | undefined,
  checked: boolean,
): ComparedRow {
  return {
    path,
    expected,
    actual,
    checked,
    differs: checked && diffValues(path, expected, actual).length > 0,
  };
}

function textRow(
  path: string,
  expected: string | null | undefined,
  actual: string | null | undefined,
): ComparedRow[] {
  if (!expected && !actual) return [];
  return [row(path, expected?.trim() || undefined, actual?.trim() || undefined, expected !== undefined)];
}

function callRows(
  index: number,
  expected: ExpectedCall | undefined,
  actual: ExpectedCall | undefined,
  checked: boolean,
): ComparedRow[] {
  const path = `tool_calls[${index}]`;
  const [wanted = {}, got = {}] = [expected?.arguments, actual?.arguments];
  const argumentsChecked = checked && (!expected || expected.arguments !== undefined);
  const name = row(`${path}.name`, expected?.name, actual?.name, checked);
  if (!isObject(wanted) || !isObject(got))
    return [name, row(`${path}.arguments`, expected?.arguments, actual?.arguments, argumentsChecked)];
  const keys = [...new Set([...Object.keys(wanted), ...Object.keys(got)])];
  return [
    name,
    ...keys.map((key) =>
      row(memberPath(`${path}.arguments`, key), member(wanted, key), member(got, key), argumentsChecked),
    ),
  ];
}

export function compare(expected: Expectation, { reply, finish_reason }: AttemptResult): ComparedRow[] {
  const calls = reply?.tool_calls?.map((call) => callValue(call.function)) ?? [];
  const pairs = alignCalls(expected.tool_calls ?? [], calls);
  return [
    ...textRow("reasoning_content", expected.reasoning_content, reply?.reasoning_content),
    ...textRow("content", expected.content, reply?.content),
    ...pairs.flatMap((pair) =>
      callRows(pair.index, pair.expected, pair.actual, expected.tool_calls !== undefined),
    ),
    ...textRow("finish_reason", expected.finish_reason, finish_reason),
  ];
}
