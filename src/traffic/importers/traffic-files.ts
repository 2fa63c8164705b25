// Tells the kinds of traffic file apart, and reads any of them.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import { recogniseReply } from "../../apis/recognise.js";
import type { Exchange } from "../../core/exchange.js";
import type { Warn } from "../../core/options.js";
import { ENGINES } from "../../engines/registry.js";
import { ConformError, describeError, errorCode, explaining } from "../../util/errors.js";
import { asObject, asString, tryParseJson } from "../../util/json.js";
import { decodeText } from "../../util/text-file.js";
import { declaredEncoding } from "../../util/utf16.js";
import { readAgentLog, recogniseAgentLog } from "../agent-logs/agent-logs.js";
import { findObjects } from "../pasted/literals.js";
import { isRecordingFile } from "../recording/file.js";
import { readRecording } from "../recording/reader.js";
import { headerRecord } from "../recording/records.js";
import { blocksOfInput, readStandardInput, STANDARD_INPUT } from "../standard-input.js";
import { readFlows } from "./flows.js";
import { readHar, readZippedHar } from "./har.js";
import { startsAsZippedHar } from "./har-sources.js";
import { type Imported, type Importer, numbered } from "./imported.js";

const SNIFFED_BYTES = 256 * 1024;
const MAX_PASTED_MB = 4;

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
];

const findServerLog = (start: string) => ENGINES.find(({ log }) => log?.sign.test(start))?.log;

function readStart(file: string): Buffer {
  if (file === STANDARD_INPUT) return readStandardInput().subarray(0, SNIFFED_BYTES);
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

const decodeStart = (start: Buffer): string => new TextDecoder(declaredEncoding(start)).decode(start);

/** The start of a file, which tells its kind. */
export const head = (file: string): string => decodeStart(readStart(file));

/** A recording that was renamed, such as a backup. */
export const startsAsRecording = (file: string): boolean =>
  headerRecord.safeParse(tryParseJson(head(file).split("\n", 1)[0] ?? "")).success;

export const startsAsText = (file: string): boolean => !head(file).includes("\0");

const PASTED_MEMBERS = ["error", "choices", "object", "role"];

/** A reply or an error that was saved under a name that cases and recordings have too. */
export function startsAsPastedJson(file: string): boolean {
  const start = head(file);
  if (/^\s*(?:data|event):/.test(start) || recogniseReply(start)) return true;
  const [first] = /^\s*\{/.test(start) ? findObjects(start) : [];
  const object = asObject(first?.value);
  // Cases and all our other files state their version.
  if ("version" in object) return false;
  return PASTED_MEMBERS.some((name) => name in object) || asString(object.id).startsWith("chatcmpl");
}

const sizeOf = (file: string): number =>
  file === STANDARD_INPUT ? readStandardInput().length : statSync(file).size;

async function* readPasted(file: string): AsyncGenerator<Imported> {
  const name = file === STANDARD_INPUT ? "the input" : file;
  if (sizeOf(file) > MAX_PASTED_MB * 2 ** 20)
    throw new ConformError(
      `${name} is no recording or agent's log, and a pasted text may have at most ${MAX_PASTED_MB} MB. Give the lines around the failure: tail -n 200 FILE | conform -`,
    );
  const { readPastedText } = await import("../pasted/pasted-text.js");
  yield* readPastedText(decodeText(await buffer(blocksOfInput(file)), name), name);
}

/** A server's log holds whole exchanges only if it is verbose. Any other may still show an error. */
const orElsePasted = (readLog: Importer): Importer =>
  async function* (file, warn, onDamage) {
    const remarks: (() => void)[] = [];
    const later = (tell: Warn) => (message: string) => void remarks.push(() => tell(message));
    let isEmpty = true;
    for await (const exchange of readLog(file, later(warn), later(onDamage))) {
      isEmpty = false;
      yield exchange;
    }
    try {
      if (isEmpty) return yield* onlyErrors(readPasted(file));
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
    } finally {
      for (const tell of remarks) tell();
    }
  };

/** In a server's log, markup is the raw output, where it belongs. */
async function* onlyErrors(exchanges: AsyncIterable<Imported>): AsyncGenerator<Imported> {
  for await (const exchange of exchanges) if (exchange.response?.status !== 200) yield exchange;
}

/** Undefined for our own recordings, and for what can only be a pasted text. */
function chooseImporter(file: string): Importer | undefined {
  const extension = extname(file).toLowerCase();
  if (/^\.(?:ya?ml|jinja|md)$/.test(extension)) return undefined;
  const named = BY_EXTENSION.get(extension);
  if (named) return named;
  const start = readStart(file);
  const text = decodeStart(start);
  const agentLog = recogniseAgentLog(text);
  if (agentLog) return (...given) => readAgentLog(agentLog, ...given);
  if (isRecordingFile(file) || file === STANDARD_INPUT) return undefined;
  if (startsAsZippedHar(start)) return readZippedHar;
  const serverLog = findServerLog(text);
  return (
    BY_CONTENT.find(([sign]) => sign.test(text))?.[1] ?? (serverLog && orElsePasted(serverLog.readExchanges))
  );
}

export const isTrafficFile = (file: string): boolean =>
  isRecordingFile(file) || chooseImporter(file) !== undefined;

/** Agents' logs have the same extension. */
export const isOwnRecording = (file: string): boolean =>
  file !== STANDARD_INPUT &&
  (startsAsRecording(file) || (isRecordingFile(file) && !chooseImporter(file) && !startsAsPastedJson(file)));

/** Whether a file of traffic may be a log or a pasted text, and so is no capture. */
export function isRebuiltFrom(file: string): boolean {
  const start = head(file);
  return (
    (recogniseAgentLog(start) ?? findServerLog(start)) !== undefined ||
    (!isOwnRecording(file) && !chooseImporter(file))
  );
}

export async function* readTraffic(file: string, warn: Warn, onDamage = warn): AsyncGenerator<Exchange> {
  if (declaredEncoding(readStart(file)) !== "utf-8")
    throw new ConformError(`cannot read ${file}: it is UTF-16 text; save it as UTF-8`);
  try {
    if (isOwnRecording(file)) yield* readRecording(file, onDamage);
    else
      yield* numbered(
        file === STANDARD_INPUT ? "input" : file,
        (chooseImporter(file) ?? readPasted)(file, warn, onDamage),
      );
  } catch (error) {
    throw errorCode(error) ? new ConformError(`cannot read ${file}: ${describeError(error)}`) : error;
  }
}
