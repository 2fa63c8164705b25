import { readFileSync, statSync } from "node:fs";
import { ConformError, explaining } from "./errors.js";

const MAX_FILE_MB = 64;

export function decodeText(bytes: Uint8Array, name: string): string {
  return explaining(`cannot read ${name}`, () => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
}

export function readTextFile(path: string): string {
  return explaining(`cannot read ${path}`, () => {
    if (statSync(path).size > MAX_FILE_MB * 2 ** 20)
      throw new ConformError(`cannot read ${path}: it is larger than the limit of ${MAX_FILE_MB} MB`);
    return decodeText(readFileSync(path), path);
  });
}
