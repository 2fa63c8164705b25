import { SingleBar } from "cli-progress";
import { print } from "./output.js";

const SHOW_AFTER_MS = 1000;

/** A bar on the terminal, once a run has proved to be a long one. */
export class Progress {
  readonly #bar: SingleBar;
  readonly #showAt = performance.now() + SHOW_AFTER_MS;
  #done = 0;
  #shown = false;

  /** The total is not known while recordings are read. */
  constructor(readonly total?: number) {
    const format = total
      ? "{bar} {value}/{total}, {eta_formatted} left"
      : "{value} results, {duration_formatted}";
    this.#bar = new SingleBar({
      format,
      clearOnComplete: true,
      linewrap: true,
      barCompleteChar: "█",
      barIncompleteChar: "░",
    });
  }

  advance(): void {
    this.#done++;
    if (this.#shown) this.#bar.update(this.#done);
    else if (performance.now() > this.#showAt) {
      this.#bar.start(this.total ?? Infinity, this.#done);
      this.#shown = true;
    }
  }

  /** Prints above the bar, which comes back with the next result. */
  print(text: string): void {
    this.stop();
    print(text);
  }

  stop(): void {
    if (this.#shown) this.#bar.stop();
    this.#shown = false;
  }
}
