// What is missing from a recording may be just what would have failed, so such a file keeps its run from passing.
import { basename } from "node:path";
import { unjudged } from "../assert/judge.js";
import type { Result } from "../core/result.js";
import { idPrefix } from "../traffic/input-files.js";

export class DamagedFiles {
  readonly #firstDamage = new Map<string, string>();

  constructor(readonly files: readonly string[]) {}

  readonly note = (message: string, file: string): void => {
    if (!this.#firstDamage.has(file)) this.#firstDamage.set(file, message);
  };

  /** One result for each file, so that every output shows it. */
  toResults(target: string): Result[] {
    return [...this.#firstDamage].map(([file, damage]) => {
      const id = idPrefix(file, this.files) + basename(file);
      const reason = `${damage}. What is lost may have shown a fault. Record it again, or promote the exchanges that are whole.`;
      return unjudged({ id, tags: [], file }, target, "error", reason);
    });
  }
}
