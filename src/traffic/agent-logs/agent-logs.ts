// Tells the agents' logs apart, and reads any of them as a stream.
import { parseWithinLimit } from "../../core/nesting.js";
import type { Warn } from "../../core/options.js";
import { asObject, isObject, type JsonObject } from "../../util/json.js";
import { EntrySplitter } from "../importers/har-splitter.js";
import type { Imported } from "../importers/imported.js";
import { findObjects } from "../pasted/literals.js";
import { linesOf } from "../recording/lines.js";
import { blocksOfInput } from "../standard-input.js";
import { claudeCodeLog } from "./claude-code.js";
import { codexLog } from "./codex.js";
import type { LogFormat } from "./log-format.js";
import { opencodeLog } from "./opencode.js";
import { piLog } from "./pi.js";
import { Transcript } from "./transcript.js";

const LOG_FORMATS = [codexLog, piLog, opencodeLog, claudeCodeLog];

/** A text that only quotes some lines of a log is a pasted text. Some releases of opencode print a line first. */
const STARTS_AS_JSON = /^(?:Exporting session: \w+)?\s*\{/;
/** A log may begin with records of kinds that are not known. */
const MAX_RECORDS_TRIED = 50;

export function recogniseAgentLog(start: string): LogFormat | undefined {
  if (!STARTS_AS_JSON.test(start)) return undefined;
  let tried = 0;
  for (const { value } of findObjects(start)) {
    const format = LOG_FORMATS.find(({ recognises }) => recognises(asObject(value)));
    if (format || ++tried === MAX_RECORDS_TRIED) return format;
  }
  return undefined;
}

async function* recordsInLines(file: string, onDamage: Warn): AsyncGenerator<JsonObject> {
  let isDamaged = false;
  for await (const lines of linesOf(file, blocksOfInput(file)))
    for (const { number, bytes } of lines) {
      const line = bytes.toString().trim();
      const record = parseWithinLimit(line);
      if (isObject(record)) yield record;
      else if (line.startsWith("{") && !isDamaged) {
        isDamaged = true;
        onDamage(`${file}:${number}: skipped this line: it is cut off or damaged`);
      }
    }
}

async function* recordsInList(file: string, listName: string, onDamage: Warn): AsyncGenerator<JsonObject> {
  const splitter = new EntrySplitter([listName]);
  const decoder = new TextDecoder();
  let hasBegun = false;
  for await (const block of blocksOfInput(file)) {
    const text = decoder.decode(block, { stream: true });
    yield* splitter.add(hasBegun ? text : text.slice(text.indexOf("{"))).map(asObject);
    hasBegun = true;
    if (splitter.isBroken) break;
  }
  if (splitter.isBroken || splitter.depth !== 0) onDamage(`${file} is cut off or damaged`);
}

export async function* readAgentLog(
  format: LogFormat,
  file: string,
  warn: Warn,
  onDamage: Warn,
): AsyncGenerator<Imported> {
  const { profile, listName } = format;
  const transcript = new Transcript(format);
  const reader = format.createReader(transcript);
  let count = 0;
  function take(): Imported[] {
    const exchanges = transcript.take();
    count += exchanges.length;
    return exchanges;
  }
  const records = listName ? recordsInList(file, listName, onDamage) : recordsInLines(file, onDamage);
  for await (const record of records) {
    reader.read(record);
    yield* take();
  }
  reader.end?.();
  transcript.end();
  yield* take();
  if (count === 0)
    onDamage(
      `${file} is a log of ${profile.title}, but no reply and no error could be read in it. To check the agent itself, run: conform doctor --client ${profile.client}`,
    );
  else if (transcript.usesProfileTools)
    warn(
      `${file} does not list the tools, so those of ${profile.title} ${profile.version} were taken, and any that the agent ran`,
    );
}
