import type { Column, Result } from "../core/result.js";
import type { RunVerdict } from "./tally.js";

/** One output of a run. It gets results one by one, and keeps as few as it can. */
export interface Reporter {
  /** Comes before the first result, once the targets have said what they are. */
  start?(columns: readonly Column[]): void;
  add(result: Result): void;
  finish(verdict: RunVerdict): void;
  /** Gives up a file that is not finished. */
  discard?(): void;
}
