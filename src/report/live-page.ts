// The report as a page that is served, and that grows while it is open.

import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { Result } from "../core/result.js";
import { userShell } from "../util/shells/user-shell.js";
import { findOwnCommand } from "./own-command.js";
import type { About } from "./page/about.js";
import { dataElement, pageShell } from "./page/shell.js";
import { type Budget, PageStore } from "./page/store.js";

/** Nobody has to send this page anywhere, so only memory limits it. */
const MEMORY_BUDGET: Budget = {
  failures: { results: 64e6, details: 128e6 },
  others: { results: 64e6, details: 128e6 },
};

const ASK_AGAIN_MS = 400;

export class LivePage {
  readonly #blocks = new Map<number, Buffer>();
  readonly #store = new PageStore((id, bytes) => this.#blocks.set(id, bytes), MEMORY_BUDGET);
  /** As JSON text, which holds on to nothing of a result. */
  readonly #entries: string[] = [];
  /** Tells a page that was left open from an earlier `conform view` that its entries are not ours. */
  readonly #run = randomUUID();

  /** `following` says that more results may come. */
  constructor(
    readonly about: About,
    readonly following: boolean,
  ) {}

  add(result: Result): void {
    this.#entries.push(JSON.stringify(this.#store.add(result)));
  }

  /** False for a path that the page does not have. */
  answer(path: string, response: ServerResponse): boolean {
    if (path === "/") {
      response.setHeader("content-type", "text/html; charset=utf-8");
      response.end(
        pageShell({ live: true }).join(
          dataElement("about", { ...this.about, shell: userShell(), program: findOwnCommand() }),
        ),
      );
    } else if (path === "/entries") {
      // A browser has six connections to one server for all its tabs, so none is held open. It asks again by itself.
      const from = Number(response.req.headers["last-event-id"]) || 0;
      response.setHeader("content-type", "text/event-stream").end(this.#event(from));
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
    const data = `{"run":"${this.#run}","following":${this.following},"entries":[${entries}]}`;
    return `retry: ${ASK_AGAIN_MS}\nid: ${this.#entries.length}\ndata: ${data}\n\n`;
  }
}
