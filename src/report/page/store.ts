// Packs results into compressed blocks as they come, within a budget that favours failures.
import { gzipSync } from "node:zlib";
import { propertiesOf } from "../../assert/rules/index.js";
import type { Detail } from "../../core/detail.js";
import type { Result } from "../../core/result.js";
import { stringifyJson } from "../../util/json.js";
import { BlockBuilder } from "./block.js";
import { type Entry, type PageResult, type Place, toEntry, toPageResult } from "./entry.js";

/** Compressed bytes. Each kind has its own, so that no number of passes crowds out a late failure. */
export type Budget = Record<"failures" | "others", { results: number; details: number }>;

export const FILE_BUDGET: Budget = {
  failures: { results: 12e6, details: 18e6 },
  others: { results: 6e6, details: 4e6 },
};

/** Small enough to decode between two frames. */
const BLOCK_SIZE = 2e6;
/** A longer stream would hold up the page, and is left out. */
const MAX_STEPS = 100_000;

function jsonOf(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // It holds a large integer. This way is several times slower.
    return stringifyJson(value);
  }
}

const pack = ({ block }: BlockBuilder): Buffer => gzipSync(JSON.stringify(block), { level: 4 });

class Shelf {
  open?: { id: number; builder: BlockBuilder };

  constructor(
    public room: number,
    readonly nextId: () => number,
    readonly write: (id: number, bytes: Buffer) => void,
  ) {}

  add(value: () => unknown): Place | undefined {
    if (this.room <= 0) return undefined;
    this.open ??= { id: this.nextId(), builder: new BlockBuilder() };
    const place: Place = [this.open.id, this.open.builder.add(jsonOf(value()))];
    if (this.open.builder.size >= BLOCK_SIZE) this.close();
    return place;
  }

  close(): void {
    if (!this.open) return;
    const bytes = pack(this.open.builder);
    this.room -= bytes.length;
    this.write(this.open.id, bytes);
    this.open = undefined;
  }
}

/** The viewer has no rules to ask. */
function pageResultOf(result: Result): PageResult {
  const rules = result.findings.map(({ rule }) => rule);
  return { ...toPageResult(result), overTurns: rules.filter((rule) => propertiesOf(rule).countsTokens) };
}

const pageDetailOf = ({ readings, streams, ...detail }: Detail): Detail => ({
  ...detail,
  streams: streams.map((steps) => (steps && steps.length > MAX_STEPS ? [] : steps)),
});

export class PageStore {
  readonly #shelves: Record<keyof Budget, { results: Shelf; details: Shelf }>;

  /** `write` gets each block once it is full. */
  constructor(write: (id: number, bytes: Buffer) => void, budget = FILE_BUDGET) {
    let blocks = 0;
    const shelvesFor = ({ results, details }: Budget["others"]) => ({
      results: new Shelf(results, () => blocks++, write),
      details: new Shelf(details, () => blocks++, write),
    });
    this.#shelves = { failures: shelvesFor(budget.failures), others: shelvesFor(budget.others) };
  }

  add(result: Result): Entry {
    const { status, detail } = result;
    const { results, details } =
      this.#shelves[status === "pass" || status === "skip" ? "others" : "failures"];
    const place = results.add(() => pageResultOf(result));
    return {
      ...toEntry(result),
      result: place,
      detail: detail && ((place && details.add(() => pageDetailOf(detail))) ?? "dropped"),
    };
  }

  /** A block that is still being filled, as far as it has come. */
  unfinished(id: number): Buffer | undefined {
    const open = this.#all().find((shelf) => shelf.open?.id === id)?.open;
    return open && pack(open.builder);
  }

  finish(): void {
    for (const shelf of this.#all()) shelf.close();
  }

  #all(): Shelf[] {
    return Object.values(this.#shelves).flatMap(({ results, details }) => [results, details]);
  }
}
