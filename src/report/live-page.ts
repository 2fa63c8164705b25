// The report as a page that is served, and that grows while it is open.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { Column, Result } from "../core/result.js";
import { pageShell } from "./page/shell.js";
import { type Budget, PageStore } from "./page/store.js";

/** Nobody has to send this page anywhere, so only memory limits it. */
const MEMORY_BUDGET: Budget = {
  failures: { results: 64e6, details: 128e6 },
  others: { results: 64e6, details: 128e6 },
};

export class LivePage {
  readonly #blocks = new Map<number, Buffer>();
  readonly #store = new PageStore((id, bytes) => this.#blocks.set(id, bytes), MEMORY_BUDGET);
  /** As JSON text, which holds on to nothing of a result. */
  readonly #entries: string[] = [];
  readonly #feeds = new Set<ServerResponse>();
  /** Tells a page that was left open from an earlier `conform view` that its entries are not ours. */
  readonly #run = randomUUID();

  /** `following` says that more results may come. */
  constructor(
    readonly columns: readonly Column[],
    readonly following: boolean,
  ) {}

  add(result: Result): void {
    const entry = JSON.stringify(this.#store.add(result));
    this.#entries.push(entry);
    for (const feed of this.#feeds) feed.write(this.#event(this.#entries.length - 1));
  }

  /** False for a path that the page does not have. */
  answer(path: string, response: ServerResponse): boolean {
    if (path === "/") {
      response.setHeader("content-type", "text/html; charset=utf-8");
      response.end(pageShell(this.columns, { live: true }).join(""));
    } else if (path === "/entries") {
      response.setHeader("content-type", "text/event-stream");
      response.write(this.#event(0));
      this.#feeds.add(response.on("close", () => this.#feeds.delete(response)));
    } else {
      const id = Number(/^\/blocks\/(\d+)$/.exec(path)?.[1]);
      const bytes = this.#blocks.get(id) ?? this.#store.unfinished(id);
      if (!bytes) return false;
      response.setHeader("content-type", "application/gzip").end(bytes);
    }
    return true;
  }

  #event(from: number): string {
    const entries = this.#entries.slice(from).join(",");
    return `data: {"run":"${this.#run}","following":${this.following},"from":${from},"entries":[${entries}]}\n\n`;
  }
}
