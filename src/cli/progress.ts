import { createRequire } from "node:module";
import type { Options, SingleBar } from "cli-progress";
import { print } from "./output.js";

const SHOW_AFTER_MS = 1000;

/** Most runs end before they need a bar, so its library is loaded here. */
export function createBar(options: Options): SingleBar {
  const library: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
  return new library.SingleBar({ clearOnComplete: true, linewrap: true, ...options });
}

/** A bar on the terminal, once a run has proved to be a long one. */
export class Progress {
  #bar: SingleBar | undefined;
  #showAt = Infinity;
  #total: number | undefined;
  #done = 0;
  #shown = false;
  #doing = "";

  /** The total is not known while recordings are read. */
  start(total: number | undefined): void {
    this.#total = total;
    this.#showAt = performance.now() + SHOW_AFTER_MS;
  }

  /** What is going on. It stands only beside the count, and goes with it. */
  describe(doing: string): void {
    this.#doing = `. ${doing}`;
  }

  advance(): void {
    this.#done++;
    if (this.#shown) this.#bar?.update(this.#done, { doing: this.#doing });
    else if (performance.now() > this.#showAt) {
      const format = this.#total
        ? "{bar} {value}/{total}, {eta_formatted} left"
        : "{value} results, {duration_formatted}{doing}";
      this.#bar ??= createBar({ format, barCompleteChar: "█", barIncompleteChar: "░" });
      this.#bar.start(this.#total ?? Infinity, this.#done, { doing: this.#doing });
      this.#shown = true;
    }
  }

  /** Prints above the bar, which comes back with the next result. */
  print(text: string): void {
    this.stop();
    print(text);
  }

  stop(): void {
    if (this.#shown) this.#bar?.stop();
    this.#shown = false;
  }
}
