import {
  closeSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { explaining } from "../model/errors.js";

/** Opened before the run, to find a bad path early. It replaces the last report only once it is whole. */
export class OutputFile {
  /** Behind any link. Undefined for a device or a pipe, such as /dev/stdout, which is written in place. */
  readonly #target: string | undefined;
  readonly #draft: string;
  readonly #file: number;
  readonly #discard = (): void => {
    if (this.#target) rmSync(this.#draft, { force: true });
  };

  constructor(readonly path: string) {
    this.#target = this.#try(() => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() === false || /^\/dev\/(?:std|fd\/)/.test(path)) return undefined;
      return stats ? realpathSync(path) : path;
    });
    this.#draft = this.#target ? `${this.#target}.${process.pid}.tmp` : path;
    this.#file = this.#try(() => {
      mkdirSync(dirname(path), { recursive: true });
      return openSync(this.#draft, this.#target ? "w" : "a");
    });
    process.on("exit", this.#discard);
  }

  write(text: string): void {
    this.#try(() => writeFileSync(this.#file, text));
  }

  finish(): void {
    closeSync(this.#file);
    const target = this.#target;
    if (target) this.#try(() => renameSync(this.#draft, target));
    process.off("exit", this.#discard);
  }

  #try<T>(call: () => T): T {
    return explaining(`cannot write ${this.path}`, call);
  }
}
