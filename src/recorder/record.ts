// The `record` workflow: starts a recorder in front of a server, and the server too if it is asked to.

import { type CommonOptions, checkOptions, ignore, serverKey } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { ConformError } from "../util/errors.js";
import { displayUrl } from "../util/http.js";
import type { LogSource } from "../util/log-sources.js";
import { chooseProxySettings } from "./config.js";
import { listAllowedHosts } from "./forwarding/allowed-hosts.js";
import type { Upstream } from "./upstream.js";

export interface RecordOptions extends CommonOptions {
  /** The URL of a server that is already running. */
  upstream?: string;
  /** That server's verbose log, which shows the raw output of streams. */
  serverLog?: string;
  /** In place of `serverLog`: a shell command that prints that log as it grows. */
  serverLogCmd?: string;
  /** In place of `upstream`: the command line that starts the server. */
  command?: readonly string[];
  /** The folder to record into. Default: `recordings`. */
  out?: string;
  /** Default: `127.0.0.1`. */
  host?: string;
  /** Default: any that is free. */
  port?: number;
  /** More host names under which clients may reach a recorder on loopback, as through a reverse proxy. */
  allowHost?: readonly string[];
  /** Without a log: asks for whole replies, and streams those to the client. */
  unstream?: boolean;
  /** For Ollama and vLLM: adds the fields that make a reply show its raw output, and hides that from the client. */
  askRaw?: boolean;
  /** Gives the client the calls that the model wrote, where the server lost or altered them. */
  repair?: boolean;
  /** The adapters to apply to each request, beside those of the config file. */
  adapt?: readonly string[];
  /** A file with `adapt`, `relax` and `repair`. Default: `conform.config.yaml`, if it is in the working folder. */
  config?: string;
  /** Called just before `command` is started. */
  onLaunch?(): void;
  /** Gets the server's own warnings and errors, where conform has taken the place of its terminal. */
  onServerMessage?(text: string): void;
  /** Called while stopping, once the file is complete. The count is missing if forwarding broke. */
  onRecorded?(exchanges: number | undefined): void;
}

export interface Traffic {
  /** The recorder's address, as Anthropic's clients take it. */
  url: string;
  /** The same with `/v1`, as OpenAI's clients take it. */
  baseURL: string;
  /** The variable that gives `url` to clients of the server's own API, such as `OLLAMA_HOST`. */
  addressVariable?: string;
  /** The recording. It is removed again if no exchange came. */
  file: string;
  /** What `conform record` would have warned of, such as missing raw output. A `warn` callback takes them instead. */
  warnings: string[];
  /** The server's address, without any password. */
  upstream: string;
  /** Whether raw output can be captured in this set-up, and that in words. */
  coverage: { complete: boolean; text: string };
  /** What the options and the config file have switched on. */
  adapters: string[];
  repair: boolean;
  /** Resolves with the cause if the server that was started ends, or forwarding does. `stop` is still needed. */
  broken: Promise<string>;
  /** Ends the recording, and a server that it started. It may be called again. */
  stop(): Promise<void>;
}

const REPAIR_IS_LIMITED =
  "without the raw output, --repair can only recover a call that the server left in the text. It cannot repair altered arguments, leaked markers or a parse error";

function chooseLogSource({ serverLog: file, serverLogCmd: command }: RecordOptions): LogSource | undefined {
  if (file !== undefined && command !== undefined)
    throw new ConformError("give either --server-log or --server-log-cmd");
  if (file !== undefined) return { file };
  return command === undefined ? undefined : { command };
}

/** Resolves once a client can connect. After that, the signal does what `stop` does. */
export async function record(options: RecordOptions): Promise<Traffic> {
  checkOptions(options);
  const {
    upstream: address,
    command = [],
    host = "127.0.0.1",
    port = 0,
    out = "recordings",
    unstream = false,
    askRaw = false,
  } = options;
  const formats = await loadFormats(options.formats);
  const { adapters, relax, repair } = chooseProxySettings(options);
  const source = chooseLogSource(options);
  if ((address === undefined) === (command.length === 0))
    throw new ConformError("record needs either --upstream URL, or the server's command after --");
  if (command.length > 0 && source)
    throw new ConformError("--server-log goes with --upstream. A server that conform starts needs none");
  // Most programs that import the library never record.
  const [{ Recorder }, { attachTo, launch }] = await Promise.all([
    import("./recorder.js"),
    import("./upstream.js"),
  ]);
  options.signal?.throwIfAborted();

  const warnings: string[] = [];
  const warn = options.warn ?? ((message: string): void => void warnings.push(message));
  const recorder = new Recorder({
    host,
    port,
    allowedHosts: listAllowedHosts(options.allowHost),
    folder: out,
    unstream,
    askRaw,
    repair: repair ? formats : undefined,
    adapt: adapters.length > 0 ? { adapters, relax } : undefined,
    declaredFormats: options.formats?.length
      ? formats.formats.flatMap(({ declaration }) => declaration ?? [])
      : undefined,
    warn,
  });
  const stopping = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, stopping.signal]) : stopping.signal;
  const upstreamOptions = {
    key: serverKey(),
    askRaw,
    signal,
    warn,
    onComplaint: options.onServerMessage ?? ignore,
  };
  let upstream: Upstream | undefined;
  let stopped: Promise<void> | undefined;

  async function close(): Promise<void> {
    options.signal?.removeEventListener("abort", stop);
    stopping.abort();
    try {
      const exchanges = await recorder.close();
      options.onRecorded?.(exchanges);
    } finally {
      await upstream?.close();
    }
  }
  function stop(): Promise<void> {
    stopped ??= close();
    return stopped;
  }

  try {
    const own = await recorder.listen();
    if (address === undefined) {
      options.onLaunch?.();
      upstream = await launch(command, Number(own.port), upstreamOptions);
    } else upstream = await attachTo(address, { source, unstream }, upstreamOptions);
    const file = await recorder.record(upstream);
    signal.throwIfAborted();
    const { complete, text } = upstream.coverage;
    if (!complete) warn(text);
    if (!complete && repair) warn(REPAIR_IS_LIMITED);
    if (askRaw && !upstream.engine.rawOutputRequest)
      warn("--ask-raw is for Ollama and vLLM, and has no effect on this server");
    if (relax?.length && !adapters.includes("relax-schemas"))
      warn("the config file's relax has no effect without the adapter relax-schemas");
    options.signal?.addEventListener("abort", stop);
    return {
      url: own.origin,
      baseURL: `${own.origin}/v1`,
      addressVariable: upstream.engine.addressVariable,
      file,
      warnings,
      upstream: displayUrl(upstream.url),
      coverage: { complete, text },
      adapters,
      repair,
      broken: Promise.race([upstream.died, recorder.broke]),
      stop,
    };
  } catch (error) {
    await stop();
    throw options.signal?.aborted ? options.signal.reason : error;
  }
}
