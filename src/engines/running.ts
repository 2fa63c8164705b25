// What a server that is already running tells of itself. All of it is data: nothing that it reports is ever run.
import type { HttpClient } from "../util/http.js";
import type { LocalProcess } from "../util/processes/local-process.js";
import type { Engine } from "./engine.js";

export type ServerState = "ready" | "loading" | "key-refused";

export interface ServedModel {
  /** What a request names as its `model`. */
  id: string;
  aliases?: string[];
  /** Undefined where the server does not say. A request may load one that is not loaded. */
  state?: "loaded" | "loading" | "not-loaded";
  /** In tokens, for one request, as it is loaded now. */
  contextSize?: number;
  /** The model sets a context of its own, which wins over the server's setting. */
  hasFixedContext?: boolean;
  /** The most that the model was trained for. */
  trainedContext?: number;
  /** The Jinja template with which requests that have tools are rendered. */
  template?: string;
  /** A path or a hub's id, on the server's machine. */
  modelFile?: string;
  /** The words that started it. They may hold a key. */
  reportedCommand?: string[];
  /** The port of the process that a router or a swapper has started for it. */
  innerPort?: number;
  /** The version of that process. */
  version?: string;
  /** Undefined where the server does not say. */
  supportsTools?: boolean;
  /** The server passes its requests on to another host, which may be a paid service. */
  isRemote?: boolean;
  /** Where a gateway passes its requests on to. */
  forwardsTo?: string;
}

export interface ServerReport {
  /** What a sentence calls it, such as "llama-swap". */
  title: string;
  /** A `router` and a `swapper` start a process for each model. A `gateway` passes requests on to other servers. */
  role: "server" | "router" | "swapper" | "gateway";
  state: ServerState;
  version?: string;
  /** Those that can chat. Empty unless it is ready. */
  models: ServedModel[];
  /** It answers with its one model, whatever name a request gives. */
  ignoresModelName?: boolean;
}

export interface RunningServer extends ServerReport {
  engine: Engine;
  /** Without `/v1`. It ends in the chat route where the API is not under `/v1`. */
  url: URL;
}

/** Where the user changes how a server starts. */
export type Place =
  | { kind: "process"; pid: number; folder?: string }
  | { kind: "systemd"; unit: string; isUserUnit: boolean }
  | { kind: "container"; id?: string }
  /** `file` is its configuration: llama-swap's YAML, or a router's preset. */
  | { kind: "swapper" | "router"; model: string; file?: string }
  | { kind: "app"; name: string };

/** The one model of a running server that the doctor checks. */
export interface ChosenServer {
  server: RunningServer;
  /** With all that `inspectModel` adds. */
  model: ServedModel;
  /** It goes to `server.url`, and nowhere else. */
  key?: string;
  /** The process that serves the model, if it was found on this machine. */
  process?: LocalProcess;
  place?: Place;
}

/** No request of these loads a model, or makes one generate. */
export interface RunningSupport {
  usualPorts: readonly number[];
  /** Undefined for any other server. */
  inspect(client: HttpClient): Promise<ServerReport | undefined>;
  /** Adds what takes a request for each model. */
  inspectModel?(client: HttpClient, model: ServedModel, server: ServerReport): Promise<ServedModel>;
  /** The app that it is, or that has started this process. */
  findApp?(process: LocalProcess | undefined): string | undefined;
  loadLocal?(): Promise<LocalSupport>;
}

/** How a server on this machine was started. */
export interface LocalSupport {
  /** Whether the words of a process start this engine's server on this port. */
  isServer(process: LocalProcess, port: number): boolean;
  /** A key that this process accepts. */
  readKey?(process: LocalProcess): string | undefined;
  /** The file from which a router or a swapper takes its models. */
  findModelsFile?(process: LocalProcess): string | undefined;
  /** The command line that the user would type. Its program comes from the process or from PATH, never from the server. */
  findCommand(chosen: ChosenServer): Promise<string[] | undefined>;
}
