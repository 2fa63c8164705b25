// The requests and replies that a verbose log repeats. No line ties one to the other.

import { isProbe } from "../../../core/probe-word.js";
import { type Api, apiOfPath } from "../../../core/request.js";
import { isOtherModelRoute } from "../../../core/unread-routes.js";
import { asObject, asString, tryParseJson } from "../../../util/json.js";
import { EventStreams, type LoggedReply } from "./events.js";
import { decodeBytes, type LogReader } from "./reader.js";

export type { LoggedReply };

export interface LoggedRequest {
  api: Api;
  path: string;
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

const WHOLE_REPLIES = new Map<unknown, Api>([
  ["chat.completion", "chat"],
  ["message", "messages"],
  ["response", "responses"],
]);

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
  readonly #messages = new EventStreams("messages");
  readonly #responses = new EventStreams("responses");
  /** The name of the event whose data comes next. */
  #eventName: string | undefined;
  #lastApi: Api | undefined;
  /** Errors that name no stream, where several were under way. */
  strayErrors = 0;
  /** The route of each request to the model that is in no API of ours. */
  readonly unreadRoutes: string[] = [];

  constructor(log: LogReader) {
    log.on("line", (line) => this.#read(decodeBytes(line).replace(/\r$/, "")));
  }

  /** Each API is batched apart. So are streams and whole replies, whose requests are logged at different moments. */
  batches(): Batch[] {
    const batches: Batch[] = [];
    const open = new Map<string, Batch>();
    for (const [index, entry] of this.#entries.entries()) {
      const isRequest = "path" in entry;
      const next = this.#entries[index + 1];
      const refused =
        next !== undefined && "streamed" in next && !next.streamed && next.body.startsWith('{"error"');
      const streamed = isRequest
        ? asObject(tryParseJson(entry.body)).stream === true && !refused
        : entry.streamed;
      const kind = `${entry.api} ${streamed}`;
      const batch = open.get(kind) ?? { requests: [], replies: [] };
      if (!open.has(kind)) batches.push(batch);
      // A second half whose first is not in the log must not be taken for part of the next exchange.
      const lone = !open.has(kind) && isRequest === (streamed && this.#streamsComeFirst);
      if (isRequest) batch.requests.push(entry);
      else batch.replies.push(entry);
      if (lone || batch.requests.length === batch.replies.length) open.delete(kind);
      else open.set(kind, batch);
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
      CHUNK.exec(line)?.[1] ?? (this.#inChunk && /^(?:data|error|event): /.test(line) ? line : undefined);
    this.#inChunk = chunk !== undefined || (this.#inChunk && line === "");
    this.#streamsComeFirst ||= line.startsWith("data stream, to_send: ");
    const [, method, route] = ROUTE.exec(line) ?? [];
    const [, side, body = ""] = BODY.exec(line) ?? [];
    if (chunk !== undefined) this.#readChunk(chunk);
    else if (/^srv +update_slots: all slots are idle/.test(line))
      for (const streams of [this.#messages, this.#responses]) streams.noteIdle();
    else if (route) this.#routes.push(method === "POST" ? route : "");
    else if (side === "request") this.#readRequest(body);
    else if (side === "response") this.#readWhole(body);
  }

  #readRequest(body: string): void {
    const path = this.#routes.shift() ?? "";
    const probed = path.endsWith("/responses") && isProbe(asString(asObject(tryParseJson(body)).tool_choice));
    this.#lastApi = probed ? undefined : apiOfPath(path);
    if (!this.#lastApi && isOtherModelRoute(path)) this.unreadRoutes.push(path);
    if (!this.#lastApi) return;
    this.#unfinished = { api: this.#lastApi, path, body };
    this.#entries.push(this.#unfinished);
  }

  #readWhole(body: string): void {
    const { object, type, error } = asObject(tryParseJson(body));
    const api = WHOLE_REPLIES.get(object ?? type) ?? (error ? this.#lastApi : undefined);
    if (api) this.#entries.push({ api, streamed: false, body });
  }

  /** Only the other two APIs name their events, and only Messages names an error. */
  #readNamed(name: string, data: string): void {
    const streams = name.startsWith("response.") ? this.#responses : this.#messages;
    const begun = streams.add(name, `event: ${name}\n${data}\n\n`);
    if (begun) this.#entries.push(begun);
  }

  #readChunk(chunk: string): void {
    const name = this.#eventName;
    this.#eventName = /^event: (.*)/.exec(chunk)?.[1];
    if (this.#eventName !== undefined) return;
    if (name === undefined) this.#readUnnamed(chunk);
    else this.#readNamed(name, chunk);
  }

  #readUnnamed(chunk: string): void {
    const data = asObject(tryParseJson(chunk.replace(/^\w+: /, "")));
    let stream: LoggedReply | undefined;
    if (data.object === "chat.completion.chunk") {
      stream = this.#streams.get(asString(data.id)) ?? { api: "chat", streamed: true, body: "" };
      if (!stream.body) this.#entries.push(stream);
      this.#streams.set(asString(data.id), stream);
      this.#open.delete(stream);
      if (!/"finish_reason":"/.test(chunk) && !data.usage) this.#open.add(stream);
    } else if (data.error || chunk.startsWith("error: ")) {
      const responses = this.#responses.open.length;
      if (this.#open.size === 1 && responses === 0) [stream] = this.#open;
      else if (this.#open.size === 0 && responses > 0) this.#responses.add("error", `${chunk}\n\n`);
      else this.strayErrors++;
      if (stream) this.#open.delete(stream);
    }
    if (stream) stream.body += `${chunk}\n\n`;
  }
}
