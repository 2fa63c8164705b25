import type { Result } from "../model/result.js";

/** One output of a run. It gets results one by one, and keeps as few as it can. */
export interface Reporter {
  add(result: Result): void;
  finish(): void;
}
