// Calls written as tags around bare text. They look like XML, but nothing in them is ever escaped.
import { type ParseContext, toolNamed } from "../format.js";
import { bareValue, flagged, typed } from "./bare-values.js";
import { type CallScan, name } from "./calls.js";
import type { Cursor } from "./cursor.js";
import { objectText } from "./values.js";

export interface CallTags {
  /** Before and after the tool's name, and the end of the call. */
  call: [open: string, afterName: string, close: string];
  /** Before the key, and after the value. */
  parameter: [open: string, close: string];
  /** The tags between key and value. Whitespace may stand between them. */
  afterKey: string[];
  /** Then one of these, where the model says of each value whether it is a string. */
  flags?: [string: string, json: string];
  /** A line break on each side of a value belongs to the tags. */
  onOwnLines?: boolean;
}

export function taggedCall(tags: CallTags): (cursor: Cursor, context: ParseContext) => CallScan {
  const {
    call: [open, afterName, close],
    parameter: [parameter, parameterClose],
    afterKey,
    flags,
    onOwnLines,
  } = tags;
  const readValue = bareValue({ close: parameterClose, followers: [parameter, close], onOwnLines });
  return function* (cursor, context) {
    yield* cursor.expect(open);
    yield* cursor.layout();
    const toolName = yield* name(cursor);
    const tool = toolNamed(context, toolName);
    cursor.surelyCall ||= tool !== undefined;
    if (afterName) yield* cursor.expect(afterName);
    yield* cursor.layout();
    const members: [string, string][] = [];
    while ((yield* cursor.expect(parameter, close)) === parameter) {
      const key = yield* cursor.run(/[^<>"\n]*/y);
      for (const tag of afterKey) {
        yield* cursor.layout();
        yield* cursor.expect(tag);
      }
      const flag = flags && (yield* cursor.expect(...flags));
      const value = yield* readValue(cursor);
      members.push([
        key,
        flags ? flagged(cursor, value, flag === flags[0], tool, key) : typed(cursor, value, tool, key),
      ]);
    }
    return { name: toolName, arguments: objectText(members) };
  };
}
