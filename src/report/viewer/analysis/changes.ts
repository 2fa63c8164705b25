// A text diff whose cost is bounded, whatever the size of the texts.
import { diffChars, diffWordsWithSpace } from "diff";
import { commonEnd, firstDifference } from "../../../assert/diff.js";

/** A stretch of both texts. Where they differ, one side may be empty. */
export interface Change {
  same: boolean;
  left: string;
  right: string;
}

/** Longer texts are first cut where they agree. */
const DIRECT = 20_000;
const ANCHOR = 48;
const FEW_EDITS = 6;
const MAX_EDITS = 300;
const MAX_STEPS = 48;

/** A place in `short` and one in `long` from which they agree for a while. Text repeats, so the nearest wins. */
function anchorOf(short: string, long: string): [number, number] | undefined {
  const pairs = (short.length < 2 * ANCHOR ? [] : [0.5, 0.25, 0.75]).flatMap((share) => {
    let at = Math.floor((short.length - ANCHOR) * share);
    if (/[\udc00-\udfff]/.test(short.charAt(at))) at++;
    const anchor = short.slice(at, at + ANCHOR);
    const places = [long.lastIndexOf(anchor, at), long.indexOf(anchor, at)];
    return places.filter((found) => found >= 0).map((found): [number, number] => [at, found]);
  });
  return pairs.sort(([a, b], [c, d]) => Math.abs(a - b) - Math.abs(c - d))[0];
}

class Differ {
  readonly changes: Change[] = [];
  #steps = 0;

  compare(a: string, b: string): void {
    const start = firstDifference(a, b);
    const end = commonEnd(a.slice(start), b.slice(start));
    const [left, right] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
    // A small change reads best by character. A larger one keeps its words whole.
    const few = !left || !right || left.length + right.length <= FEW_EDITS;
    const head = few ? 0 : (/[\p{L}\p{N}]*$/u.exec(a.slice(Math.max(0, start - 24), start))?.[0].length ?? 0);
    const tail = few ? 0 : (/^[\p{L}\p{N}]{0,24}/u.exec(a.slice(a.length - end))?.[0].length ?? 0);
    this.#same(a.slice(0, start - head));
    const [x, y] = [a, b].map((text) => text.slice(start - head, text.length - end + tail));
    if (few || this.#steps++ > MAX_STEPS) this.#push(false, x ?? "", y ?? "");
    else this.#middle(x ?? "", y ?? "");
    this.#same(a.slice(a.length - end + tail));
  }

  #middle(a: string, b: string): void {
    const parts =
      a.length + b.length <= DIRECT &&
      (diffChars(a, b, { maxEditLength: FEW_EDITS }) ??
        diffWordsWithSpace(a, b, { maxEditLength: MAX_EDITS }));
    if (parts) {
      for (const [index, { value, added, removed }] of parts.entries()) {
        // One space that two rewritten phrases share is no agreement.
        const chance = value === " " && index > 0 && index < parts.length - 1;
        this.#push(!added && !removed && !chance, added ? "" : value, removed ? "" : value);
      }
      return;
    }
    const [inA, inB] = (a.length <= b.length ? anchorOf(a, b) : anchorOf(b, a)?.reverse()) ?? [];
    if (inA === undefined) this.#push(false, a, b);
    else {
      this.compare(a.slice(0, inA), b.slice(0, inB));
      this.compare(a.slice(inA), b.slice(inB));
    }
  }

  #same(text: string): void {
    this.#push(true, text, text);
  }

  #push(same: boolean, left: string, right: string): void {
    if (!left && !right) return;
    const last = this.changes.at(-1);
    if (last?.same !== same) this.changes.push({ same, left, right });
    else Object.assign(last, { left: last.left + left, right: last.right + right });
  }
}

/** Joined, the `left`s give the first text and the `right`s the second. */
export function changesBetween(left: string, right: string): Change[] {
  if (left === right) return left ? [{ same: true, left, right }] : [];
  const differ = new Differ();
  differ.compare(left, right);
  return differ.changes;
}
