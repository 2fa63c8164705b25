import { diffChars, diffWordsWithSpace } from "diff";
import { useState } from "preact/hooks";

const FOLD_OVER = 3000;
const KEPT_AT_EACH_END = 600;
const DIFF_TIMEOUT_MS = 200;

/** Folds the middle of a long text. */
export function LongText({ text }: { text: string }) {
  const [open, setOpen] = useState(false);
  if (open || text.length <= FOLD_OVER) return <>{text}</>;
  return (
    <>
      {text.slice(0, KEPT_AT_EACH_END)}
      <button type="button" class="fold" onClick={() => setOpen(true)}>
        show {text.length - 2 * KEPT_AT_EACH_END} more characters
      </button>
      {text.slice(-KEPT_AT_EACH_END)}
    </>
  );
}

export interface Change {
  value: string;
  added?: boolean;
  removed?: boolean;
}

/** By character where little has changed, and otherwise by word, which reads better. */
export function changesBetween(expected: string, actual: string): Change[] {
  return (
    diffChars(expected, actual, { maxEditLength: 6 }) ??
    diffWordsWithSpace(expected, actual, { timeout: DIFF_TIMEOUT_MS }) ?? [
      { value: expected, removed: true },
      { value: actual, added: true },
    ]
  );
}

/** A change of whitespace alone would be invisible. */
const visible = (text: string): string =>
  text.trim()
    ? text
    : text.replaceAll(" ", "·").replaceAll("\t", "→").replaceAll("\r", "␍").replaceAll("\n", "↵\n");

export function ChangedText({ changes, side }: { changes: Change[]; side: "expected" | "actual" }) {
  const Mark = side === "expected" ? "del" : "ins";
  return (
    <>
      {changes.map(({ value, added, removed }, index) => {
        if (!added && !removed) return <LongText key={index} text={value} />;
        return (
          (side === "expected" ? removed : added) && (
            <Mark key={index}>
              <LongText text={visible(value)} />
            </Mark>
          )
        );
      })}
    </>
  );
}
