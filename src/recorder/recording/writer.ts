import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { explaining } from "../../model/errors.js";
import type { ServerFacts, SideEvidence, WireExchange, WireMessage } from "../../model/exchange.js";
import { stringifyJson } from "../../model/json.js";
import { type AnyRecord, RECORDING_EXTENSION, RECORDING_VERSION, type StoredMessage } from "./records.js";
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

/** One recorder's append-only file. Each record is written at once, so a kill loses none that had ended. */
export class RecordingWriter {
  readonly path: string;
  readonly #file: number;
  readonly #texts = new TextPacker();
  readonly #serverIds = new Map<string, number>();
  #servers = 0;
  #midLine = false;
  #empty = true;

  constructor(folder: string, upstream: string, firstNumber: number) {
    const stamp = new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
    this.path = join(folder, `${stamp}-${randomBytes(2).toString("hex")}${RECORDING_EXTENSION}`);
    this.#file = explaining(`cannot record into ${folder}`, () => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return openSync(this.path, "ax", 0o600);
    });
    const header = {
      type: "recording",
      version: RECORDING_VERSION,
      upstream,
      first_number: firstNumber,
    } as const;
    explaining(`cannot record into ${folder}`, () => this.#write(header));
  }

  exchange(
    number: number,
    { startedAt, method, path, request, response, ending, error, unstreamed }: WireExchange,
  ): void {
    this.#empty = false;
    this.#write({
      type: "exchange",
      number,
      started_at: startedAt,
      method,
      path,
      request: this.#message(request, true),
      // A reply repeats earlier text only where `__verbose` echoes the prompt.
      response: response && {
        ...response,
        ...this.#message(response, Buffer.from(response.body).includes('"__verbose"')),
      },
      ending,
      error,
      unstreamed,
    });
  }

  evidence(exchange: number, { server, prompt, raw, rawMissing, grammarError, repair }: SideEvidence): void {
    this.#write({
      type: "evidence",
      exchange,
      server: server && this.#serverId(server),
      prompt: prompt === undefined ? undefined : this.#texts.pack(prompt),
      raw,
      raw_missing: rawMissing,
      grammar_error: grammarError,
      repair,
    });
  }

  /** A file without an exchange is removed. */
  close(): void {
    closeSync(this.#file);
    if (this.#empty) rmSync(this.path, { force: true });
  }

  #serverId({ props, args }: ServerFacts): number {
    const facts = { props: stringifyJson(props), args };
    const key = JSON.stringify(facts);
    let id = this.#serverIds.get(key);
    if (id === undefined) {
      id = this.#servers++;
      this.#write({ type: "server", id, ...facts });
      this.#serverIds.set(key, id);
    }
    return id;
  }

  #message({ headers, body }: WireMessage, repeats: boolean): StoredMessage {
    const base64 = !isUtf8(body) || undefined;
    const text = Buffer.from(body).toString(base64 ? "base64" : "utf8");
    return {
      headers: Object.fromEntries(Object.entries(headers).filter(([name]) => KEPT_HEADERS.has(name))),
      body: repeats ? this.#texts.pack(text) : text,
      base64,
    };
  }

  #write(record: AnyRecord): void {
    try {
      writeFileSync(this.#file, `${this.#midLine ? "\n" : ""}${JSON.stringify(record)}\n`);
      this.#midLine = false;
    } catch (error) {
      this.#midLine = true;
      this.#texts.forget();
      throw error;
    }
  }
}
