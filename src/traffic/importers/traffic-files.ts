// Tells the kinds of traffic file apart, and reads any of them.

import { closeSync, openSync, readSync } from "node:fs";
import { extname } from "node:path";
import type { Exchange } from "../../core/exchange.js";
import { ENGINES } from "../../engines/registry.js";
import { ConformError, describeError, errorCode, explaining } from "../../util/errors.js";
import { tryParseJson } from "../../util/json.js";
import { isRecordingFile, readRecording } from "../recording/reader.js";
import { headerRecord } from "../recording/records.js";
import { readFlows } from "./flows.js";
import { readHar, readZippedHar } from "./har.js";
import { startsAsZippedHar } from "./har-sources.js";
import { type Importer, numbered, type Warn } from "./imported.js";

const SNIFFED_BYTES = 256 * 1024;

const BY_EXTENSION = new Map<string, Importer>([
  [".har", readHar],
  [".flow", readFlows],
  [".flows", readFlows],
  [".mitm", readFlows],
]);

/** mitmdump and shell redirection give a file whatever name was typed, so its start has to tell. */
const BY_CONTENT: [RegExp, Importer][] = [
  [/^\s*\{\s*"log"\s*:/, readHar],
  [/^\d+:\d+:\w+[;,]/, readFlows],
  ...ENGINES.flatMap(({ log }): [RegExp, Importer][] => (log ? [[log.sign, log.readExchanges]] : [])),
];

function readStart(file: string): Buffer {
  return explaining(`cannot read ${file}`, () => {
    const descriptor = openSync(file, "r");
    try {
      const bytes = Buffer.alloc(SNIFFED_BYTES);
      return bytes.subarray(0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Windows PowerShell redirects into UTF-16, and says so with one of these. */
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

const declaredEncoding = (start: Buffer): string => BYTE_ORDER_MARKS[start.toString("hex", 0, 2)] ?? "utf-8";

const decodeStart = (start: Buffer): string => new TextDecoder(declaredEncoding(start)).decode(start);

/** The start of a file, which tells its kind. */
export const head = (file: string): string => decodeStart(readStart(file));

/** A recording that was renamed, such as a backup. */
export const startsAsRecording = (file: string): boolean =>
  headerRecord.safeParse(tryParseJson(head(file).split("\n", 1)[0] ?? "")).success;

function chooseImporter(file: string): Importer | undefined {
  const extension = extname(file).toLowerCase();
  if (/^\.(?:ya?ml|jinja|md)$/.test(extension)) return undefined;
  const named = BY_EXTENSION.get(extension);
  if (named) return named;
  const start = readStart(file);
  if (startsAsZippedHar(start)) return readZippedHar;
  const text = decodeStart(start);
  return BY_CONTENT.find(([sign]) => sign.test(text))?.[1];
}

export const isTrafficFile = (file: string): boolean =>
  isRecordingFile(file) || chooseImporter(file) !== undefined;

export async function* readTraffic(file: string, warn: Warn, onDamage = warn): AsyncGenerator<Exchange> {
  if (declaredEncoding(readStart(file)) !== "utf-8")
    throw new ConformError(`cannot read ${file}: it is UTF-16 text; save it as UTF-8`);
  const importer = isRecordingFile(file) ? undefined : chooseImporter(file);
  try {
    yield* importer ? numbered(file, importer(file, warn, onDamage)) : readRecording(file, onDamage);
  } catch (error) {
    throw errorCode(error) ? new ConformError(`cannot read ${file}: ${describeError(error)}`) : error;
  }
}
