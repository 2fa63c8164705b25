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
import { explaining } from "../util/errors.js";
import { makeUntrackedFolder } from "../util/untracked-folder.js";

/** A device or a pipe, such as /dev/stdout, cannot be replaced. */
export const isWrittenInPlace = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() === false || /^\/dev\/(?:std|fd\/)/.test(path);

const unfinished = new Set<OutputFile>();
process.on("exit", () => {
  for (const file of unfinished) file.discard();
});

/** Opened before the run, to find a bad path early. It replaces the last report only once it is whole. */
export class OutputFile {
  /** Behind any link. Undefined for what is written in place. */
  readonly #target: string | undefined;
  readonly #draft: string;
  readonly #file: number;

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
    unfinished.add(this);
  }

  write(text: string): void {
    this.#try(() => writeFileSync(this.#file, text));
  }

  finish(): void {
    const target = this.#target;
    unfinished.delete(this);
    closeSync(this.#file);
    try {
      if (target) this.#try(() => renameSync(this.#draft, target));
    } finally {
      this.#removeDraft();
    }
  }

  /** Leaves the last report as it was. It does nothing after `finish`. */
  discard(): void {
    if (!unfinished.delete(this)) return;
    closeSync(this.#file);
    this.#removeDraft();
  }

  #removeDraft(): void {
    if (this.#target) rmSync(this.#draft, { force: true });
  }

  #try<T>(call: () => T): T {
    return explaining(`cannot write ${this.path}`, call);
  }
}

/** Unlike a case or a baseline, a report is not for git, so a folder that is made for it stays untracked. */
export function openReport(path: string): OutputFile {
  explaining(`cannot write ${path}`, () => makeUntrackedFolder(dirname(path)));
  return new OutputFile(path);
}

/** The file is either as it was or whole, whenever the process ends. */
export function writeWhole(path: string, content: string): void {
  const file = new OutputFile(path);
  try {
    file.write(content);
    file.finish();
  } finally {
    file.discard();
  }
}
