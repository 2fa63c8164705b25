// What the terminal and the Markdown both keep of a run's columns while its results come.
import type { Column, Result } from "../core/result.js";
import { type ColumnNames, nameColumns } from "./column-names.js";
import { type Comparison, StatusTable } from "./comparison.js";

export class RunColumns {
  readonly #statuses = new StatusTable();

  constructor(
    readonly all: readonly Column[] = [],
    readonly names: ColumnNames = nameColumns(all),
  ) {}

  /** Returns the result with its column's name as its target. */
  add(result: Result): Result {
    // An exchange as it was recorded has no second column, and a recording may hold very many.
    if (result.conversation === undefined) this.#statuses.add(result);
    return { ...result, target: this.names.get(result.target) ?? result.target };
  }

  compare(): Comparison[] {
    return this.#statuses.compare(this.all, this.names);
  }
}
