import { createReadStream, existsSync, readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { ConformError, causeOf, explaining } from "../../model/errors.js";
import type { Exchange, ServerFacts, WireMessage } from "../../model/exchange.js";
import { asObject, parseJson, tryParseJson } from "../../model/json.js";
import {
  type BodyRecord,
  bodyRecord,
  headerRecord,
  RECORDING_EXTENSION,
  RECORDING_VERSION,
  type StoredMessage,
} from "./records.js";
import { TextUnpacker } from "./text-store.js";

const NO_EVIDENCE = "the recorder was stopped before it had gathered it";

export const isRecordingFile = (path: string): boolean => extname(path).toLowerCase() === RECORDING_EXTENSION;

export const exchangeId = (file: string, number: number): string =>
  `${basename(file, extname(file))}#${number}`;

async function* linesOf(file: string): AsyncGenerator<[number: number, text: string]> {
  const input = createReadStream(file);
  let number = 0;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      number++;
      const text = line.trim();
      if (text) yield [number, text];
    }
  } catch (error) {
    throw new ConformError(`cannot read ${file}: ${causeOf(error)}`);
  } finally {
    input.destroy();
  }
}

function checkHeader(line: string, file: string): void {
  const header = headerRecord.safeParse(tryParseJson(line)).data;
  if (!header) throw new ConformError(`${file}:1: not a conform recording`);
  if (header.version !== RECORDING_VERSION)
    throw new ConformError(
      `${file}:1: the recording has version ${header.version}. Upgrade conform to read it`,
    );
}

/** Joins each exchange with the evidence that follows it. */
class Assembly {
  readonly #texts = new TextUnpacker();
  readonly #servers = new Map<number, ServerFacts>();
  /** In the order of the file. One whose evidence is still to come holds back those after it. */
  readonly waiting = new Map<number, Exchange>();

  constructor(readonly file: string) {}

  add(record: BodyRecord): void {
    if (record.type === "server")
      this.#servers.set(record.id, { props: asObject(parseJson(record.props)), args: record.args });
    else if (record.type === "evidence") {
      const prompt = record.prompt && this.#texts.unpack(record.prompt);
      const server = record.server === undefined ? undefined : this.#servers.get(record.server);
      const exchange = this.waiting.get(record.exchange);
      if (exchange)
        Object.assign(exchange, {
          prompt,
          server,
          raw: record.raw,
          rawMissing: record.raw_missing,
          grammarError: record.grammar_error,
          repair: record.repair,
        });
    } else {
      const { type, started_at, request, response, ...rest } = record;
      this.waiting.set(record.number, {
        ...rest,
        id: exchangeId(this.file, record.number),
        startedAt: started_at,
        request: this.#message(request),
        response: response && {
          status: response.status,
          chunks: response.chunks,
          ...this.#message(response),
        },
        rawMissing: NO_EVIDENCE,
      });
    }
  }

  *completed(): Generator<Exchange> {
    for (const [number, exchange] of this.waiting) {
      if (exchange.rawMissing === NO_EVIDENCE) return;
      this.waiting.delete(number);
      yield exchange;
    }
  }

  #message({ headers, body, base64 }: StoredMessage): WireMessage {
    const text = typeof body === "string" ? body : this.#texts.unpack(body);
    return { headers, body: Buffer.from(text, base64 ? "base64" : "utf8") };
  }
}

/** Yields a file's exchanges one by one. A damaged line costs a warning, and only what builds on it. */
export async function* readRecording(
  file: string,
  warn: (message: string) => void = () => {},
): AsyncGenerator<Exchange> {
  let assembly: Assembly | undefined;
  for await (const [number, line] of linesOf(file)) {
    if (!assembly) {
      checkHeader(line, file);
      assembly = new Assembly(file);
      continue;
    }
    try {
      const record = bodyRecord.safeParse(tryParseJson(line)).data;
      if (!record) throw new Error("it is cut off or damaged");
      assembly.add(record);
    } catch (error) {
      warn(`${file}:${number}: passed over this line: ${causeOf(error)}`);
    }
    yield* assembly.completed();
  }
  yield* assembly?.waiting.values() ?? [];
}

/** Numbers go on from the newest file in the folder, so that `--exchange N` names one exchange. */
export async function nextExchangeNumber(folder: string): Promise<number> {
  const names = existsSync(folder)
    ? explaining(`cannot record into ${folder}`, () => readdirSync(folder))
    : [];
  const newest = names.filter(isRecordingFile).sort().slice(-2);
  let next = 1;
  for (const name of newest)
    for await (const [, line] of linesOf(join(folder, name))) {
      const [, first, number] =
        /^\{"type":"(?:recording".*"first_number":(\d+)|exchange","number":(\d+))/.exec(line) ?? [];
      next = Math.max(next, Number(first ?? 0), Number(number ?? 0) + 1);
    }
  return next;
}
