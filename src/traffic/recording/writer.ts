import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SideEvidence, WireExchange } from "../../core/exchange.js";
import { ConformError, describeError, errorCode } from "../../util/errors.js";
import { type JsonObject, stringifyJson } from "../../util/json.js";
import { writeJsonBytes } from "../../util/json-writer.js";
import { makeUntrackedFolder } from "../../util/untracked-folder.js";
import { isLarge, type WireMessage, type WireResponse } from "../../util/wire.js";
import { MAX_SERVERS, RECORDING_EXTENSION, RECORDING_VERSION } from "./file.js";
import type { AnyRecord, StoredMessage, StoredResponse } from "./records.js";
import { TextPacker } from "./text-store.js";

/** Only these headers are stored. A list of the secret ones could never be complete. */
const KEPT_HEADERS = new Set([
  "accept",
  "anthropic-version",
  "content-encoding",
  "content-type",
  "retry-after",
  "server",
  "user-agent",
]);

/** A folder that cannot be written to for one of these causes may be later, and traffic must go on meanwhile. */
const DISK_FAULTS = ["EACCES", "EDQUOT", "EFBIG", "ENOSPC", "EPERM", "EROFS"];

/** Evidence with the server's facts as text, which is cheap to pass between threads and to compare. */
export interface StorableEvidence extends Omit<SideEvidence, "server"> {
  server?: { props: string; args?: string[] };
}

const propsTexts = new WeakMap<JsonObject, string>();

export function storable({ server, ...evidence }: SideEvidence): StorableEvidence {
  if (!server) return evidence;
  const props = propsTexts.get(server.props) ?? stringifyJson(server.props);
  propsTexts.set(server.props, props);
  return { ...evidence, server: { props, args: server.args } };
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export interface ExchangeSink {
  /** The file that is being written, if there is one. */
  readonly path?: string;
  exchange(number: number, wire: WireExchange): void;
  evidence(number: number, evidence: StorableEvidence): void;
  close(): void;
}

export const isRecorderName = (name: string): boolean =>
  name.endsWith(RECORDING_EXTENSION) && /^\d{8}-\d{6}-[\da-f]{4}\.\w+$/.test(name);

/** One recorder's append-only file. Each record is written at once, so a kill loses none that had ended. */
export class RecordingWriter implements ExchangeSink {
  readonly path: string;
  readonly #header: AnyRecord;
  readonly #texts = new TextPacker();
  /** The latest, newest first. */
  readonly #servers: { id: number; props: string; flags: string }[] = [];
  #file: number | undefined;
  #midLine = false;
  isEmpty = true;

  constructor(
    readonly folder: string,
    upstream: string,
    firstNumber: number,
    warn: (message: string) => void = () => {},
    /** The declarations of the formats that a module gave the recorder. */
    formats?: object[],
  ) {
    const stamp = new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
    this.path = join(folder, `${stamp}-${randomBytes(2).toString("hex")}${RECORDING_EXTENSION}`);
    this.#header = {
      type: "recording",
      version: RECORDING_VERSION,
      upstream,
      first_number: firstNumber,
      formats,
    };
    try {
      this.#open();
    } catch (error) {
      const message = `cannot record into ${folder}: ${describeError(error)}`;
      if (!DISK_FAULTS.includes(errorCode(error) ?? "")) throw new ConformError(message);
      warn(`${message}. Traffic is forwarded, but NOT recorded until that is mended`);
    }
  }

  exchange(number: number, wire: WireExchange): void {
    const { startedAt, method, path, request, clientRequest, changes, response } = wire;
    const { ending, error, unstreamed, oversized } = wire;
    const record: AnyRecord = {
      type: "exchange",
      number,
      started_at: startedAt,
      method,
      path,
      request: this.#message(request, true),
      client_request: clientRequest && this.#message(clientRequest, true),
      changes,
      response: response && this.#response(response),
      ending,
      error,
      unstreamed,
      oversized,
    };
    this.#write(record, isLarge(request.body));
    this.isEmpty = false;
  }

  evidence(exchange: number, evidence: StorableEvidence): void {
    const { server, prompt, converted, clientResponse } = evidence;
    this.#write({
      type: "evidence",
      exchange,
      engine: evidence.engine,
      server: server && this.#serverId(server),
      prompt: prompt === undefined ? undefined : this.#texts.pack(prompt),
      converted: converted === undefined ? undefined : this.#texts.pack(converted),
      prompt_tokens: evidence.promptTokens,
      raw: evidence.raw,
      raw_missing: evidence.rawMissing,
      grammar_error: evidence.grammarError,
      repair: evidence.repair,
      client_response: clientResponse && this.#response(clientResponse),
      reply_changes: evidence.replyChanges,
      asked_raw: evidence.askedRaw,
      withheld: evidence.withheld,
    });
  }

  /** A file without an exchange is removed. */
  close(): void {
    if (this.#file === undefined) return;
    closeSync(this.#file);
    this.#file = undefined;
    if (this.isEmpty) rmSync(this.path, { force: true });
  }

  #open(): number {
    if (this.#file !== undefined) return this.#file;
    makeUntrackedFolder(this.folder, 0o700);
    this.#file = openSync(this.path, "ax", 0o600);
    try {
      writeFileSync(this.#file, `${JSON.stringify(this.#header)}\n`);
      return this.#file;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #serverId({ props, args }: NonNullable<StorableEvidence["server"]>): number {
    const flags = JSON.stringify(args ?? null);
    const known = this.#servers.find((server) => server.props === props && server.flags === flags);
    if (known) return known.id;
    const id = (this.#servers[0]?.id ?? -1) + 1;
    this.#write({ type: "server", id, props, args });
    if (this.#servers.unshift({ id, props, flags }) > MAX_SERVERS) this.#servers.pop();
    return id;
  }

  /** A reply repeats earlier text only where `__verbose` echoes the prompt. */
  #response(response: WireResponse): StoredResponse {
    return { ...response, ...this.#message(response, asBuffer(response.body).includes('"__verbose"')) };
  }

  #message({ headers, body }: WireMessage, repeats: boolean): StoredMessage {
    const base64 = !isUtf8(body) || undefined;
    const text = asBuffer(body).toString(base64 ? "base64" : "utf8");
    return {
      headers: Object.fromEntries(Object.entries(headers).filter(([name]) => KEPT_HEADERS.has(name))),
      body: repeats ? this.#texts.pack(text) : text,
      base64,
    };
  }

  /** A record that is written in blocks takes longer, and is not copied whole. */
  #write(record: AnyRecord, inBlocks = false): void {
    try {
      const file = this.#open();
      if (this.#midLine) writeFileSync(file, "\n");
      if (inBlocks) writeJsonBytes(record, (block) => writeFileSync(file, block));
      writeFileSync(file, inBlocks ? "\n" : `${JSON.stringify(record)}\n`);
      this.#midLine = false;
    } catch (error) {
      this.#midLine = this.#file !== undefined;
      this.#texts.forget();
      throw error;
    }
  }
}
