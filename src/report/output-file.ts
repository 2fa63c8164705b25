import {
  closeSync,
  existsSync,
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

/** A device or a pipe, such as /dev/stdout, cannot be replaced. */
export const isWrittenInPlace = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() === false || /^\/dev\/(?:std|fd\/)/.test(path);

/** Opened before the run, to find a bad path early. It replaces the last report only once it is whole. */
export class OutputFile {
  /** Behind any link. Undefined for what is written in place. */
  readonly #target: string | undefined;
  readonly #draft: string;
  readonly #file: number;
  readonly #discard = (): void => {
    if (this.#target) rmSync(this.#draft, { force: true });
  };

  constructor(readonly path: string) {
    this.#target = this.#try(() => {
      if (isWrittenInPlace(path)) return undefined;
      return existsSync(path) ? realpathSync(path) : path;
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
