import { closeSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { explaining } from "../model/errors.js";

/** Opened before the run, to find a bad path early. It replaces the last report only once it is whole. */
export class OutputFile {
  readonly #draft: string;
  readonly #file: number;
  readonly #discard = (): void => {
    if (this.#draft !== this.path) rmSync(this.#draft, { force: true });
  };

  constructor(readonly path: string) {
    // A device or a pipe, such as /dev/stdout, is written in place.
    const inPlace = this.#try(() => statSync(path, { throwIfNoEntry: false })?.isFile() === false);
    this.#draft = inPlace ? path : `${path}.${process.pid}.tmp`;
    this.#file = this.#try(() => {
      mkdirSync(dirname(path), { recursive: true });
      return openSync(this.#draft, "w");
    });
    process.on("exit", this.#discard);
  }

  write(text: string): void {
    this.#try(() => writeFileSync(this.#file, text));
  }

  finish(): void {
    closeSync(this.#file);
    if (this.#draft !== this.path) this.#try(() => renameSync(this.#draft, this.path));
    process.off("exit", this.#discard);
  }

  #try<T>(call: () => T): T {
    return explaining(`cannot write ${this.path}`, call);
  }
}
