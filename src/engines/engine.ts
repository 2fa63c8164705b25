// All that the rest of conform knows of a server. Each engine is a folder beside this file.

import type { EngineTraits } from "../core/engine-traits.js";
import type { Exchange, ServerFacts, SideEvidence, WireExchange } from "../core/exchange.js";
import type { Failure } from "../core/observation.js";
import type { Api } from "../core/request.js";
import type { HttpClient } from "../util/http.js";
import type { JsonObject } from "../util/json.js";
import type { LogSource } from "../util/log-sources.js";
import type { Transfer, WireMessage } from "../util/wire.js";
import type { PlaceSupport } from "./places.js";
import type { ProgramSupport } from "./program.js";
import type { Replay, TestWriter } from "./replay.js";
import type { RunningSupport } from "./running.js";

export interface Engine<Option extends string = string> {
  /** What the rules may know of it. `traits.id` is what recordings store. */
  traits: EngineTraits;
  /** Whether it answers at this address. Undefined if the server is not ready, or refuses the key. */
  detect(client: HttpClient): Promise<boolean | undefined>;
  /** Whether an exchange that does not name its engine shows signs of this one. */
  recognises(exchange: WireExchange & SideEvidence): boolean;
  /** Whether only this engine words an error so. */
  wroteError(message: string): boolean;
  /** Whether only this engine puts such words around the error of a server behind it. */
  wrappedError?(message: string): boolean;
  describe(facts: ServerFacts | undefined, context: DescriptionContext): ServerDescription;
  /** Why traffic that was captured by another tool lacks the raw output, and what would get it. */
  explainMissingOutput(api: Api): string;
  /** Prepares to record a server that is already running. */
  connect(url: URL, capture: CaptureOptions, options: UpstreamOptions): Promise<Upstream>;

  /** How the doctor finds it, and what it tells while it runs. */
  running?: RunningSupport;
  replay?: Replay<Option>;
  /** How the doctor reads, changes and writes its set-up. It needs `replay` too. */
  loadPrograms?(): Promise<ProgramSupport>;
  /** How a cure is written for the places that only it has. */
  loadPlaces?(): Promise<PlaceSupport>;
  loadTestWriter?(): Promise<TestWriter>;
  /** Whether the server has read the request, and only its model cannot be shown an image. */
  lacksVision?(failure: Failure | undefined): boolean;
  /** Starts the user's own command line for recording. `takenPort` is the recorder's. */
  launch?(command: readonly string[], takenPort: number, options: UpstreamOptions): Promise<Upstream>;
  /** What a running server says of itself, for `describe`. It must not load a model. */
  fetchFacts?(client: HttpClient, model?: string): Promise<ServerFacts | undefined>;
  renderPrompt?(client: HttpClient, api: Api, request: JsonObject): Promise<RenderedPrompt>;
  /** The prompt and the raw output, where the reply itself carries them. */
  readReply?(api: Api, transfer: Transfer): Pick<SideEvidence, "prompt" | "raw" | "rawMissing"> | undefined;
  log?: ServerLog;
  /** Whether `launch` is for this command line. */
  ownsCommand?(command: readonly string[]): boolean;
  /** The same for a command that no engine owns, such as a wrapper script. It may run the command to find out. */
  isBehind?(command: readonly string[], signal?: AbortSignal): Promise<boolean>;
  rawOutputRequest?: RawOutputRequest;
  /** An API that only this engine serves. Its facts are then in the terms of that API. */
  ownApi?: Api;
  /** The variable that tells the clients of its own API where it is. */
  addressVariable?: string;
}

/** For an engine that shows its raw output only to a request that asks for it. The user opts in with `--ask-raw`. */
export interface RawOutputRequest {
  /** The request with the fields that ask. Undefined where this API cannot show the raw output. */
  ask(api: Api, request: JsonObject): JsonObject | undefined;
  /**
   * A whole reply or one event of a stream, as the client's own `request` would have got it. Undefined drops the event.
   * `isFirst` says that the client has had no event yet.
   */
  hide(api: Api, request: JsonObject, message: JsonObject, isFirst: boolean): JsonObject | undefined;
  /** The error that the client would have got in place of a stream which, for it, begins with this event. */
  findRefusal?(api: Api, request: JsonObject, event: JsonObject): Refusal | undefined;
}

export interface Refusal {
  status: number;
  body: JsonObject;
}

export interface DescriptionContext {
  /** A model may have a second template for requests with tools. */
  withTools: boolean;
  /** The fields beside a reply, which may show a setting. */
  envelope?: JsonObject;
}

export interface ServerDescription {
  name: string;
  version?: string;
  template?: string;
  /** The id of the format that its parser reads, where no template shows that. */
  format?: string;
  /** In tokens. */
  contextSize?: number;
  /** Those that affect templates and parsing, as `traits.parsingFacts` takes them. */
  settings?: string[];
}

/** Gives the prompt, unless the length that a reply reports leaves it in doubt. */
export type RenderedPrompt = (promptTokens: number | undefined) => string | undefined;

/** For an engine whose log shows the raw output. */
export interface ServerLog {
  /** Fits the start of such a log. */
  sign: RegExp;
  /** The exchanges that a log alone shows. `onDamage` is told where the log is cut off. */
  readExchanges(
    file: string,
    warn: (message: string) => void,
    onDamage: (message: string) => void,
  ): AsyncIterable<WireExchange & SideEvidence>;
  /** Finds the raw output of exchanges that were recorded without it. */
  findOutputs(exchanges: AsyncIterable<RecordedExchange>, search: LogSearch): Promise<void>;
}

export interface RecordedExchange {
  file: string;
  exchange: Exchange;
}

export interface LogSearch {
  open(): AsyncIterable<Buffer>;
  /** The server, if it is still there to detokenize what the log leaves out. */
  client?: HttpClient;
  onFound(file: string, number: number, found: Pick<SideEvidence, "raw" | "grammarError">): void;
  onMissed(cause: string): void;
}

export interface CaptureOptions {
  source?: LogSource;
  unstream: boolean;
}

export interface UpstreamOptions {
  key?: string;
  /** Requests get the fields of `rawOutputRequest`. */
  askRaw?: boolean;
  signal: AbortSignal;
  /** Gets the server's own warnings and errors, where conform has taken the place of its terminal. */
  onComplaint(text: string): void;
  warn(message: string): void;
}

/** What a set-up can capture. */
export interface Coverage {
  /** One line. */
  text: string;
  complete: boolean;
}

/** How the recorder watches and ends its server. */
export interface Lifetime {
  /** Resolves with the cause, if a server that we started ends. */
  died: Promise<string>;
  isDead(): boolean;
  close(): Promise<void>;
}

/** The server behind a recorder. */
export interface Upstream extends Lifetime {
  url: URL;
  coverage: Coverage;
  /**
   * `signal` ends all waiting. `setGate` hears whether each request must wait for its collector's
   * `admissible` before it is forwarded.
   */
  openEvidence(signal: AbortSignal, setGate: (closed: boolean) => void): EvidenceSource;
}

/** Called as each request begins. `startedAt` is by `Date.now()`. */
export type EvidenceSource = (api: Api, request: WireMessage, startedAt: number) => EvidenceCollector;

/** Collects what the wire does not show of one exchange. It ends with `finish` or `cancel`. */
export interface EvidenceCollector {
  /** Resolves once the request may go to a server that swaps models. */
  admissible?: Promise<void>;
  /** Called when the reply begins, while the gate is closed. */
  onAnswer?(): void;
  finish(transfer: Transfer): Promise<SideEvidence>;
  cancel?(): void;
}
