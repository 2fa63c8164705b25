// What the proxy changed in a request or a reply, in the rows of the Diff view.
import { diffArrays } from "diff";
import { memberPath } from "../../../assert/diff.js";
import type { AssistantMessage } from "../../../core/reply.js";
import type { AttemptResult } from "../../../core/result.js";
import { isObject, type Json, member, stringifyJson } from "../../../util/json.js";
import { type ComparedRow, comparedRows, sideOf } from "./compared-rows.js";

const MAX_EDITS = 200;

/** An item that was added or taken out must not make all later ones differ. A path has the place on the left, if there is one. */
function itemRows(path: string, left: Json[], right: Json[]): ComparedRow[] {
  const texts = (items: Json[]): string[] => items.map((item) => stringifyJson(item));
  const parts = diffArrays(texts(left), texts(right), { maxEditLength: MAX_EDITS }) ?? [];
  const rows: ComparedRow[] = [];
  let [doneLeft, doneRight, atLeft, atRight] = [0, 0, 0, 0];
  function pairUpTo(endLeft: number, endRight: number): void {
    const [before, after] = [left.slice(doneLeft, endLeft), right.slice(doneRight, endRight)];
    for (let at = 0; at < Math.max(before.length, after.length); at++)
      rows.push(
        ...changedRows(`${path}[${(at < before.length ? doneLeft : doneRight) + at}]`, before[at], after[at]),
      );
  }
  for (const { added, removed, value } of parts) {
    const isSame = !added && !removed;
    if (isSame) pairUpTo(atLeft, atRight);
    if (!added) atLeft += value.length;
    if (!removed) atRight += value.length;
    if (isSame) [doneLeft, doneRight] = [atLeft, atRight];
  }
  pairUpTo(left.length, right.length);
  return rows;
}

/** A row for each innermost value that differs. */
export function changedRows(path: string, left: Json | undefined, right: Json | undefined): ComparedRow[] {
  if (Array.isArray(left) && Array.isArray(right)) return itemRows(path, left, right);
  if (isObject(left) && isObject(right))
    return Object.keys({ ...left, ...right }).flatMap((key) =>
      changedRows(memberPath(path, key), member(left, key), member(right, key)),
    );
  return left === right ? [] : [{ path, left, right, differs: true }];
}

/** The server's answer on the left, and what the client got on the right. */
export function replyRows(answered: AttemptResult, got: AssistantMessage): ComparedRow[] {
  const { error, reply } = answered;
  const fieldsOf = (message: AssistantMessage | null) =>
    sideOf({ ...answered, reply: message, finish_reason: null });
  const failure = error && `${error.status ? `HTTP ${error.status}` : error.kind}: ${error.message}`;
  return [...changedRows("error", failure, undefined), ...comparedRows(fieldsOf(reply), fieldsOf(got))];
}
