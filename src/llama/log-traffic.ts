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

const ROUTE = /^srv +log_server_r\w*: (?:done )?request: ([A-Z]+) (\/\S*) \S* \d+/;
const BODY = /^srv +log_server_r\w*: (request|response): *(.*)/s;
const CHUNK = /^(?:srv .*?: http: streamed chunk|data stream, to_send): (.*)/s;

export class LogTraffic {
  /** In the order of the log. A stream stands where it began. */
  readonly #entries: (LoggedRequest | LoggedReply)[] = [];
  /** Older builds log a stream's request after its end, newer ones before its start. */
  #streamsComeFirst = false;
  /** Routes whose bodies are still to come, oldest first. */
  readonly #routes: string[] = [];
  readonly #streams = new Map<string, LoggedReply>();
  /** Streams that lack their end, the most recently written last. */
  readonly #open = new Set<LoggedReply>();
  /** A request's JSON that goes on over several lines. */
  #unfinished: LoggedRequest | undefined;
  #inChunk = false;
  #lastRouteWasChat = false;
  /** Errors that name no stream, where several were under way. */
  strayErrors = 0;

  constructor(log: LogReader) {
    log.on("line", (line) => this.#read(decodeBytes(line).replace(/\r$/, "")));
  }

  /** Streams and whole replies are batched apart, since their requests are logged at different moments. */
  batches(): Batch[] {
    const batches: Batch[] = [];
    const open = new Map<boolean, Batch>();
    for (const [index, entry] of this.#entries.entries()) {
      const isRequest = "path" in entry;
      const next = this.#entries[index + 1];
      const refused =
        next !== undefined && "streamed" in next && !next.streamed && next.body.startsWith('{"error"');
      const streamed = isRequest
        ? asObject(tryParseJson(entry.body)).stream === true && !refused
        : entry.streamed;
      const batch = open.get(streamed) ?? { requests: [], replies: [] };
      if (!open.has(streamed)) batches.push(batch);
      // A second half whose first is not in the log must not be taken for part of the next exchange.
      const lone = !open.has(streamed) && isRequest === (streamed && this.#streamsComeFirst);
      if (isRequest) batch.requests.push(entry);
      else batch.replies.push(entry);
      if (lone || batch.requests.length === batch.replies.length) open.delete(streamed);
      else open.set(streamed, batch);
    }
    return batches;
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
    this.#streamsComeFirst ||= line.startsWith("data stream, to_send: ");
    const [, method, route] = ROUTE.exec(line) ?? [];
    const [, side, body = ""] = BODY.exec(line) ?? [];
    if (chunk !== undefined) this.#readChunk(chunk);
    else if (route) this.#routes.push(method === "POST" ? route : "");
    else if (side === "request") this.#readRequest(body);
    else if (side === "response") this.#readWhole(body);
  }

  #readRequest(body: string): void {
    const path = this.#routes.shift() ?? "";
    this.#lastRouteWasChat = path.endsWith("/chat/completions");
    if (!this.#lastRouteWasChat) return;
    this.#unfinished = { path, body };
    this.#entries.push(this.#unfinished);
  }

  #readWhole(body: string): void {
    const { object, error } = asObject(tryParseJson(body));
    if (object === "chat.completion" || (error && this.#lastRouteWasChat))
      this.#entries.push({ streamed: false, body });
  }

  #readChunk(chunk: string): void {
    const data = asObject(tryParseJson(chunk.replace(/^\w+: /, "")));
    let stream: LoggedReply | undefined;
    if (data.object === "chat.completion.chunk") {
      stream = this.#streams.get(asString(data.id)) ?? { streamed: true, body: "" };
      if (!stream.body) this.#entries.push(stream);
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
