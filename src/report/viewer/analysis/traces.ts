// The terms of the span map: the fields of a reply, and what ties them to the raw output.
import type { SpanType } from "../../../core/reading.js";
import { changesBetween } from "./changes.js";
import type { Range } from "./rewritten.js";

export type SpanOutcome = "kept" | "lost" | "moved" | "altered" | "added";

export interface Field {
  path: string;
  text: string;
  type: Exclude<SpanType, "marker">;
  /** For an argument: its JSON type. */
  valueType?: string;
}

/** What became of a stretch of raw output. What was added has no `raw`, and what was lost may have no `field`. */
export interface Trace {
  outcome: SpanOutcome;
  raw?: Range;
  field?: Field;
  /** The stretch of the field's text. */
  at?: Range;
  note?: string;
}

/** Such as `<|im_end|>` or `[EOS]`. */
export const isToken = (text: string): boolean => /^(?:<[^\s<>]{1,40}>|\[[A-Z_/]{1,40}\])$/.test(text);

export const whole = ({ text }: Field): Range => [0, text.length];

/** Traces `written` into the text of a field. */
export function changeTraces(written: string, toRaw: (offset: number) => number, field: Field): Trace[] {
  let [from, to] = [0, 0];
  return changesBetween(written, field.text).map(({ same, left, right }) => {
    const raw: Range = [toRaw(from), toRaw(from + left.length)];
    const at: Range = [to, to + right.length];
    from += left.length;
    to += right.length;
    if (!left) return { outcome: "added", field, at };
    return { outcome: same ? "kept" : right ? "altered" : "lost", raw, field, at };
  });
}
