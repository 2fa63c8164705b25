// Where an archive's text and its attached bodies are: in a folder, or in Playwright's zip file.
import { createReadStream } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Entry } from "yauzl";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import { ConformError, describeError } from "../../util/errors.js";

export interface HarSource {
  text: AsyncIterable<string>;
  /** Rejects with the reason if it cannot be had. */
  readAttached(name: string): Promise<Buffer>;
  close?(): void;
}

const OUTSIDE = "it lies outside the archive's folder";

function checkSize(bytes: number): void {
  if (bytes > MAX_BODY_BYTES) throw new Error(`it is over ${MAX_BODY_BYTES / 2 ** 20} MB`);
}

function checkInside(folder: string, path: string): void {
  const way = relative(folder, path);
  if (way.split(sep)[0] === ".." || isAbsolute(way)) throw new Error(OUTSIDE);
}

/** An archive may come from a stranger, and must not get other files into a report that is sent back. */
async function readBeside(file: string, name: string): Promise<Buffer> {
  const folder = await realpath(dirname(file));
  checkInside(folder, resolve(folder, name));
  const path = await realpath(resolve(folder, name));
  checkInside(folder, path);
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  checkSize(stats.size);
  return readFile(path);
}

export const openPlain = (file: string): HarSource => ({
  text: createReadStream(file, "utf8"),
  readAttached: (name) => readBeside(file, name),
});

export async function openZip(file: string): Promise<HarSource> {
  const { openPromise } = await import("yauzl");
  const unreadable = (error: unknown) => new ConformError(`cannot read ${file}: ${describeError(error)}`);
  const zip = await openPromise(file, { autoClose: false }).catch((error) =>
    Promise.reject(unreadable(error)),
  );
  const entries = new Map<string, Entry>();
  const open = (name: string) => {
    const entry = entries.get(name);
    if (!entry) throw new Error("the zip file does not hold it");
    return zip.openReadStreamPromise(entry);
  };
  async function* readText(): AsyncGenerator<string> {
    try {
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
      const stream = await open([...entries.keys()].find((name) => /\.har$/i.test(name)) ?? "");
      yield* stream.setEncoding("utf8");
    } catch (error) {
      throw unreadable(error);
    }
  }
  return {
    text: readText(),
    async readAttached(name) {
      checkSize(entries.get(name)?.uncompressedSize ?? 0);
      return buffer(await open(name));
    },
    close: () => zip.close(),
  };
}

const ZIP_NAME_LENGTH_AT = 26;
const ZIP_NAME_AT = 30;

/** Playwright puts the archive first. Any other zip file in a folder of inputs is none of our business. */
export function startsAsZippedHar(start: Buffer): boolean {
  if (start.length < ZIP_NAME_AT || start.toString("latin1", 0, 4) !== "PK\x03\x04") return false;
  const nameEnd = ZIP_NAME_AT + start.readUInt16LE(ZIP_NAME_LENGTH_AT);
  return /\.har$/i.test(start.toString("latin1", ZIP_NAME_AT, nameEnd));
}
