// The parts that call syntaxes share: names, closing markers, and blocks of several calls.
import { FIELDS } from "../../core/expectation.js";
import type { ToolCall } from "../../core/reply.js";
import type { ParseContext } from "../format.js";
import type { Cursor, Scan } from "./cursor.js";
import { objectText } from "./values.js";

export type CallScan = Scan<Omit<ToolCall, "id"> & { id?: string }>;

/** Names may hold dots, hyphens, slashes, colons and any script, but nothing that a marker is made of. */
export const NAME = /[^\s<>[\]{}()"'`|｜,;=]*/y;

export function* name(cursor: Cursor): Scan<string> {
  cursor.label("marker");
  const text = (yield* cursor.run(NAME)) || (yield* cursor.fail("a tool's name"));
  cursor.label("name");
  return text;
}

/** Reads a call, and announces it only if it is complete. */
export function* call(cursor: Cursor, scan: CallScan): Scan {
  const start = cursor.offset;
  const { id = null, name, arguments: text } = yield* scan;
  cursor.label("marker");
  cursor.call({ id, name, arguments: text }, start);
}

/**
 * Reads the marker after a call's last argument. The call is whole without it, so the output may end
 * inside it or before it, or go straight on to one of `orNext`.
 */
export function* closing(cursor: Cursor, marker: string, orNext: string[] = []): Scan {
  yield* cursor.layout();
  if (yield* cursor.accept(marker)) return;
  const rest = yield* cursor.ahead(marker.length);
  if (!marker.startsWith(rest) && !(yield* cursor.peek(...orNext))) yield* cursor.fail(marker);
  cursor.slip(`${marker} is missing`);
  if (marker.startsWith(rest)) yield* cursor.accept(rest);
}

/** Reads the end of a block that has only just opened, if it is next. Some servers keep such a block as text. */
export function* emptyBlock(cursor: Cursor, close: string): Scan<boolean> {
  if (!(yield* cursor.peek(close))) return false;
  cursor.slip("the block holds no call");
  cursor.ambiguous("a block of calls is empty", [...FIELDS]);
  yield* cursor.accept(close);
  return true;
}

/** Reads one or more calls that each begin with `opener`, then the marker that ends their block. */
export function* callBlock(cursor: Cursor, opener: string, readCall: () => CallScan, close: string): Scan {
  yield* cursor.layout();
  if (yield* emptyBlock(cursor, close)) return;
  do {
    yield* call(cursor, readCall());
    yield* cursor.layout();
  } while (yield* cursor.peek(opener));
  yield* closing(cursor, close);
}

/** Source code that was just read, as the arguments of a code tool. Only the end of the turn closes it. */
export function* bareCode(cursor: Cursor, { cutOff }: ParseContext, code: string): Scan<string> {
  if (!code || (cutOff && (yield* cursor.atEnd()))) yield* cursor.fail("the end of the code");
  cursor.label("argument");
  return objectText([["code", JSON.stringify(code)]]);
}
