import { basename, extname } from "node:path";
import type { Exchange, ServerFacts } from "../../core/exchange.js";
import { ConformError, describeError } from "../../util/errors.js";
import { asObject, parseJson, tryParseJson } from "../../util/json.js";
import type { WireMessage, WireResponse } from "../../util/wire.js";
import { attachedIn } from "./attached.js";
import { MAX_SERVERS, RECORDING_VERSION } from "./file.js";
import { blocksOf, linesOf } from "./lines.js";
import {
  type BodyRecord,
  bodyRecord,
  headerRecord,
  type StoredMessage,
  type StoredResponse,
} from "./records.js";
import { TextUnpacker } from "./text-store.js";

const NO_EVIDENCE = "the recorder was stopped before it had gathered it";
/** Past this, exchanges stop waiting behind an earlier one whose evidence is still to come. */
const MAX_HELD_BYTES = 24 * 2 ** 20;
/** Past this, the oldest exchange stops waiting for its own evidence. */
const MAX_LACKING_BYTES = 64 * 2 ** 20;

export const readServerFacts = ({ props, args }: { props: string; args?: string[] }): ServerFacts => ({
  props: asObject(parseJson(props)),
  args,
});

const exchangeId = (file: string, number: number): string => `${basename(file, extname(file))}#${number}`;

function readHeader(line: string, file: string): { formats?: object[] } {
  const header = headerRecord.safeParse(tryParseJson(line)).data;
  if (!header) throw new ConformError(`${file}:1: not a conform recording in UTF-8`);
  if (header.version !== RECORDING_VERSION)
    throw new ConformError(
      `${file}:1: the recording has version ${header.version}. Upgrade conform to read it`,
    );
  return header;
}

function parseRecord(line: string): BodyRecord {
  try {
    // A record has no large integers of its own, so the native parser is exact.
    return bodyRecord.parse(JSON.parse(line));
  } catch {
    throw new Error("it is cut off or damaged");
  }
}

/** Roughly the memory that an exchange takes. */
const estimateSize = ({ request, response, prompt = "", converted = "", raw, ...client }: Exchange): number =>
  4096 +
  (client.clientRequest?.body.length ?? 0) +
  (client.clientResponse?.body.length ?? 0) +
  request.body.length +
  (response ? response.body.length + 128 * response.chunks.length : 0) +
  2 * (prompt.length + converted.length) +
  (raw ? 2 * raw.text.length + 8 * (raw.tokens?.length ?? 0) : 0);

interface Waiting {
  exchange: Exchange;
  /** `lacking` until its evidence has been read. */
  state: "lacking" | "held";
}

/** Joins each exchange with the evidence that follows it. */
class Assembly {
  readonly #texts = new TextUnpacker();
  readonly #servers = new Map<number, ServerFacts>();
  /** In the order of the file. One whose evidence is still to come holds back those after it. */
  readonly waiting = new Map<number, Waiting>();

  /** Our recorder gives every exchange its evidence. Another program may write none at all. */
  hasEvidence = false;

  readonly #bytes = { lacking: 0, held: 0 };

  constructor(
    readonly file: string,
    readonly declaredFormats?: object[],
  ) {}

  add(record: BodyRecord): void {
    this.hasEvidence ||= record.type === "server" || (record.type === "evidence" && !record.attached);
    if (record.type === "server") {
      this.#servers.set(record.id, readServerFacts(record));
      this.#servers.delete(record.id - MAX_SERVERS);
    } else if (record.type === "exchange") {
      const { type, started_at, request, client_request, response, ...rest } = record;
      this.#keep("lacking", {
        ...rest,
        id: exchangeId(this.file, record.number),
        ...(this.declaredFormats && { declaredFormats: this.declaredFormats }),
        startedAt: started_at,
        request: this.#message(request),
        ...(client_request && { clientRequest: this.#message(client_request) }),
        response: response && this.#response(response),
        rawMissing: NO_EVIDENCE,
      });
    } else if (!record.attached) {
      const prompt = record.prompt && this.#texts.unpack(record.prompt);
      const converted = record.converted && this.#texts.unpack(record.converted);
      const clientResponse = record.client_response && this.#response(record.client_response);
      const exchange = this.waiting.get(record.exchange)?.exchange;
      if (exchange)
        this.#keep("held", {
          ...exchange,
          ...(record.engine !== undefined && { engine: record.engine }),
          prompt,
          converted,
          promptTokens: record.prompt_tokens,
          server: record.server === undefined ? undefined : this.#servers.get(record.server),
          raw: record.raw,
          rawMissing: record.raw_missing,
          grammarError: record.grammar_error,
          repair: record.repair,
          ...(clientResponse && { clientResponse }),
          ...(record.reply_changes && { replyChanges: record.reply_changes }),
          ...(record.withheld && { withheld: true }),
          ...(record.asked_raw && { askedRaw: true }),
        });
    }
  }

  *completed(): Generator<Exchange> {
    const overtake = this.#bytes.held > MAX_HELD_BYTES;
    for (const [number, { exchange, state }] of this.waiting) {
      const mayWait = this.#bytes.lacking <= MAX_LACKING_BYTES || this.waiting.size === 1;
      if (state === "lacking" && mayWait) {
        if (overtake) continue;
        return;
      }
      this.waiting.delete(number);
      this.#bytes[state] -= estimateSize(exchange);
      yield exchange;
    }
  }

  #keep(state: Waiting["state"], exchange: Exchange): void {
    const replaced = this.waiting.get(exchange.number);
    if (replaced) this.#bytes[replaced.state] -= estimateSize(replaced.exchange);
    this.#bytes[state] += estimateSize(exchange);
    this.waiting.set(exchange.number, { exchange, state });
  }

  #response(stored: StoredResponse): WireResponse {
    return { status: stored.status, chunks: stored.chunks, ...this.#message(stored) };
  }

  #message({ headers, body, base64 }: StoredMessage): WireMessage {
    const text = typeof body === "string" ? body : this.#texts.unpack(body);
    return { headers, body: Buffer.from(text, base64 ? "base64" : "utf8") };
  }
}

/** Yields the exchanges in a file's bytes. A damaged line costs a warning, and only what builds on it. */
export async function* exchangesIn(
  file: string,
  blocks: AsyncGenerator<Buffer>,
  warn: (message: string) => void,
  onEvidenceLost?: (exchange: number) => void,
): AsyncGenerator<Exchange> {
  let assembly: Assembly | undefined;
  for await (const lines of linesOf(file, blocks))
    for (const { number, bytes } of lines) {
      const line = bytes.toString().trim();
      if (!line) continue;
      if (!assembly) {
        assembly = new Assembly(file, readHeader(line, file).formats);
        continue;
      }
      try {
        assembly.add(parseRecord(line));
      } catch (error) {
        warn(`${file}:${number}: skipped this line: ${describeError(error)}`);
      }
      yield* assembly.completed();
    }
  for (const { exchange, state } of assembly?.waiting.values() ?? []) {
    if (state === "lacking" && assembly?.hasEvidence) onEvidenceLost?.(exchange.number);
    yield exchange;
  }
}

/** Yields a file's exchanges one by one, each with all its evidence. It warns only of what is cut off or damaged. */
export async function* readRecording(
  file: string,
  warn: (message: string) => void = () => {},
): AsyncGenerator<Exchange> {
  let attached: Awaited<ReturnType<typeof attachedIn>> | undefined;
  const evidenceLost = new Set<number>();
  for await (const exchange of exchangesIn(file, blocksOf(file), warn, (number) =>
    evidenceLost.add(number),
  )) {
    // Only a file in which raw output is missing is searched for what was attached to it.
    if (!exchange.raw) attached ??= await attachedIn(file);
    const late = exchange.raw ? undefined : attached?.(exchange.number);
    if (evidenceLost.has(exchange.number) && !late?.raw)
      warn(`${file} ends before the evidence of exchange ${exchange.number}`);
    yield late?.raw ? { ...exchange, ...late, rawMissing: undefined } : exchange;
  }
}
