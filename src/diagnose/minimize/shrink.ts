// Shrinks texts, and the places of a JSON value.
import { findNeeded } from "../../util/halving.js";
import { isObject, type Json, type JsonObject } from "../../util/json.js";

/** An escape, a word or a character. Cutting between these leaves text that a person can still read. */
export const UNIT = /(?:\\u[\da-fA-F]{4}){1,2}|\\.|[\p{L}\p{N}_]{1,24}|./gsu;
/** A word stays, and stays first if it was: servers treat empty text, and text that opens with a sign, apart. */
const NEEDED = [/^[\p{L}\p{N}]/u, /(?<!\\)[\p{L}\p{N}]/u];

/** Tries `standIn` in the text's place, and then parts of it.  */
export async function shrinkText(
  text: string,
  standIn: string,
  works: (text: string) => Promise<boolean>,
): Promise<void> {
  if (text.length <= standIn.length || (await works(standIn))) return;
  const needed = NEEDED.find((pattern) => pattern.test(text)) ?? /./s;
  await findNeeded(
    text.match(UNIT) ?? [],
    async (kept) => needed.test(kept.join("")) && works(kept.join("")),
  );
}

/** A member of an object, or an item of a list. */
export interface Slot {
  owner: JsonObject | Json[];
  key: string;
  value: Json | undefined;
}

export function listSlots(owner: Json | undefined): Slot[] {
  if (typeof owner !== "object" || owner === null) return [];
  return Object.entries(owner).map(([key, value]) => ({ owner, key, value }));
}

/** A copy of `root` in which the slots have their values. One without a value is left out. */
export function edited<T extends Json>(root: T, edits: readonly Slot[]): T {
  const byOwner = new Map<object, Map<string, Slot>>();
  for (const edit of edits)
    byOwner.set(edit.owner, (byOwner.get(edit.owner) ?? new Map()).set(edit.key, edit));
  function copy(node: Json): Json {
    if (typeof node !== "object" || node === null) return node;
    const entries = listSlots(node).flatMap((slot): [string, Json][] => {
      const { value } = byOwner.get(node)?.get(slot.key) ?? slot;
      return value === undefined ? [] : [[slot.key, copy(value)]];
    });
    return isObject(node) ? Object.fromEntries(entries) : entries.map(([, value]) => value);
  }
  return copy(root) as T;
}

export const removal = (slot: Slot): Slot => ({ ...slot, value: undefined });

/** Makes as many of the edits as `works` allows. Returns those that it could not make. */
export async function applyMost<T extends Json>(
  root: T,
  edits: readonly Slot[],
  works: (changed: T) => Promise<boolean>,
): Promise<Slot[]> {
  return findNeeded(edits, (kept) => {
    const undone = new Set(kept);
    return works(
      edited(
        root,
        edits.filter((edit) => !undone.has(edit)),
      ),
    );
  });
}
