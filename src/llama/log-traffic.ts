// The requests and replies that a verbose log repeats. No line ties one to the other.
import { asObject, asString, tryParseJson } from "../model/json.js";
import { decodeBytes, type LogReader } from "./log.js";

export interface LoggedRequest {
  path: string;
  body: string;
}

export interface LoggedReply {
  streamed: boolean;
  body: string;
}

/** Requests and replies that were logged among one another. Where there is one of each, they belong together. */
export interface Batch {
  requests: LoggedRequest[];
  replies: LoggedReply[];
}

const ROUTE = /^srv +log_server_r\w*: (?:done )?request: POST (\/\S*) \S* \d+/;
const BODY = /^srv +log_server_r\w*: (request|response): +(\{.*)/s;
const CHUNK = /^(?:srv .*?: http: streamed chunk|data stream, to_send): (.*)/s;

export class LogTraffic {
  readonly batches: Batch[] = [];
  /** Routes whose bodies are still to come, oldest first. */
  readonly #routes: string[] = [];
  readonly #streams = new Map<string, LoggedReply>();
  /** Streams that lack their end, the most recently written last. */
  readonly #open = new Set<LoggedReply>();
  /** A request's JSON that goes on over several lines. */
  #unfinished: LoggedRequest | undefined;
  #inChunk = false;
  /** Errors that name no stream, where several were under way. */
  strayErrors = 0;

  constructor(log: LogReader) {
    log.on("line", (line) => this.#read(decodeBytes(line).replace(/\r$/, "")));
  }

  #batch(): Batch {
    const last = this.batches.at(-1);
    if (last && last.requests.length !== last.replies.length) return last;
    const batch = { requests: [], replies: [] };
    this.batches.push(batch);
    return batch;
  }

  #read(line: string): void {
    if (this.#unfinished && /^[\s"}\]]|^$/.test(line)) {
      this.#unfinished.body += `\n${line}`;
      return;
    }
    this.#unfinished = undefined;
    // One record can hold several events.
    const chunk =
      CHUNK.exec(line)?.[1] ?? (this.#inChunk && /^(?:data|error): /.test(line) ? line : undefined);
    this.#inChunk = chunk !== undefined || (this.#inChunk && line === "");
    const route = ROUTE.exec(line)?.[1];
    const [, side, body = ""] = BODY.exec(line) ?? [];
    if (chunk !== undefined) this.#readChunk(chunk);
    else if (route) this.#routes.push(route);
    else if (side === "request") this.#readRequest(body);
    else if (side === "response") this.#readWhole(body);
  }

  #readRequest(body: string): void {
    const path = this.#routes.shift() ?? "";
    if (!path.endsWith("/chat/completions")) return;
    this.#unfinished = { path, body };
    this.#batch().requests.push(this.#unfinished);
  }

  #readWhole(body: string): void {
    const { object, error } = asObject(tryParseJson(body));
    const last = this.batches.at(-1);
    const awaited = last !== undefined && last.requests.length > last.replies.length;
    if (object === "chat.completion" || (error && awaited))
      this.#batch().replies.push({ streamed: false, body });
  }

  #readChunk(chunk: string): void {
    const data = asObject(tryParseJson(chunk.replace(/^\w+: /, "")));
    let stream: LoggedReply | undefined;
    if (data.object === "chat.completion.chunk") {
      stream = this.#streams.get(asString(data.id)) ?? { streamed: true, body: "" };
      if (!stream.body) this.#batch().replies.push(stream);
      this.#streams.set(asString(data.id), stream);
      this.#open.delete(stream);
      if (!/"finish_reason":"/.test(chunk) && !data.usage) this.#open.add(stream);
    } else if (data.error || chunk.startsWith("error: ")) {
      if (this.#open.size === 1) [stream] = this.#open;
      else this.strayErrors++;
      if (stream) this.#open.delete(stream);
    }
    if (stream) stream.body += `${chunk}\n\n`;
  }
}
