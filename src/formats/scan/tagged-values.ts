// Where a bare value ends. Nothing in it is escaped, so it may hold tags, and a model may forget the last one.
import { FIELDS } from "../../core/expectation.js";
import { escapeRegExp } from "../../util/text.js";
import type { ParseContext } from "../format.js";
import { type BareValue, bareValue, labelledValue } from "./bare-values.js";
import type { Cursor, Scan } from "./cursor.js";
import { Stops } from "./input.js";

export interface ValueTags {
  close: string;
  /** What opens the next value. */
  next: string;
  callClose: string;
  /** The tag that closes what stands around the call. */
  outerClose?: string;
  /** What follows a whole call. */
  afterCall?: string[];
  /** One line break at each end belongs to the tags. */
  onOwnLines?: boolean;
}

/** Reads a value, from after its opening tag to the next tag after its closing one. */
export class TaggedValueReader {
  readonly #closeTag: Stops;
  readonly #readClosed: (cursor: Cursor) => Scan<BareValue>;
  /** Both tags that close a call, at the very end of a text. One alone may be data in a value that was cut. */
  readonly #endOfCall: RegExp | undefined;

  constructor(readonly tags: ValueTags) {
    const { close, next, callClose, outerClose, afterCall, onOwnLines } = tags;
    this.#closeTag = new Stops([close]);
    this.#readClosed = bareValue({ close, followers: [next, callClose], laterTags: afterCall, onOwnLines });
    if (outerClose)
      this.#endOfCall = new RegExp(String.raw`${escapeRegExp(callClose)}\s*${escapeRegExp(outerClose)}$`);
  }

  /** `unclosedEnd` is the offset at which the value ends, where it is known to have no closing tag. */
  *read(cursor: Cursor, { cutOff }: ParseContext, unclosedEnd?: number): Scan<BareValue> {
    const end = unclosedEnd ?? (cutOff ? undefined : yield* this.#findUnclosedEnd(cursor));
    if (end === undefined) return yield* this.#readClosed(cursor);
    return yield* labelledValue(cursor, this.#unclosedText(cursor, end), this.tags.onOwnLines);
  }

  /** Where the value ends, if the call and the output both end while it is still open. */
  *#findUnclosedEnd(cursor: Cursor): Scan<number | undefined> {
    if (!this.#endOfCall) return undefined;
    const { offset } = cursor;
    const textAhead = this.#textIfNeverClosed(cursor);
    const text = yield* cursor.rewindIf(textAhead, () => true);
    const endOfCall = text === undefined ? null : this.#endOfCall.exec(text.trimEnd());
    // An earlier end of a call shows that the value has run on over further calls.
    if (!endOfCall || endOfCall.index !== text?.indexOf(this.tags.callClose)) return undefined;
    return offset + endOfCall.index;
  }

  *#textIfNeverClosed(cursor: Cursor): Scan<string | undefined> {
    const text = yield* cursor.textUntil(this.#closeTag);
    return (yield* cursor.atEnd()) ? text : undefined;
  }

  *#unclosedText(cursor: Cursor, end: number): Scan<string> {
    const { close } = this.tags;
    const text = yield* cursor.ahead(Math.max(0, end - cursor.offset));
    yield* cursor.take(text);
    cursor.slip(`${close} is missing`);
    cursor.ambiguous(`a value ends without ${close}`, [...FIELDS]);
    // The line break after the missing tag was layout.
    return this.tags.onOwnLines ? text : text.replace(/\r?\n$/, "");
  }
}
