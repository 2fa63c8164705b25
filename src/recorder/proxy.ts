// The `proxy` workflow: starts the proxy in front of a server, and the server too if it is asked to.

import { ADAPTERS } from "../core/adapters.js";
import { checkOptions } from "../core/check-options.js";
import type { Exchange } from "../core/exchange.js";
import {
  afterDashes,
  type Checked,
  callback,
  file,
  type Given,
  list,
  named,
  text,
  toggle,
  withDefault,
} from "../core/option-kinds.js";
import { COMMON_OPTIONS, ignore, portOption, serverKey } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { ConformError } from "../util/errors.js";
import { displayUrl } from "../util/http.js";
import type { LogSource } from "../util/log-sources.js";
import { chooseProxySettings } from "./config.js";
import { listAllowedHosts } from "./forwarding/allowed-hosts.js";
import type { Upstream } from "./upstream.js";

export const PROXY_OPTIONS = {
  upstream: named("a URL", "The URL of a server that is already running"),
  command: afterDashes("In place of an upstream: the command line that starts the server"),
  serverLog: file("That server's -lv 5 log, which shows the raw output. - is standard input"),
  serverLogCmd: named("a command", "A shell command that prints that log as it grows"),
  unstream: toggle("Without a log: ask for whole replies, and stream those to the client"),
  askRaw: toggle("For Ollama and vLLM: add the fields that show the raw output, and hide it from the client"),
  repair: toggle("Give the client the calls that the model wrote, where the server lost or altered them"),
  adapt: list(text(`Change each request with these adapters: ${ADAPTERS.join(", ")}`)),
  port: portOption,
  host: withDefault("127.0.0.1", named("an address", "The address to listen on")),
  allowHost: list(named("a host name", "Also answer clients that reach the proxy under this host name")),
  config: file(
    "A file with adapters, repair and rules to switch. Default: conform.config.yaml if it is there",
  ),
  ...COMMON_OPTIONS,
  onLaunch: callback("Is called just before the server is started"),
  onServerMessage: callback<[text: string]>(
    "Gets the warnings and errors of a server that conform has started",
  ),
  onExchange: callback<[exchange: Exchange]>("Gets each exchange with its evidence"),
};

export type ProxyOptions = Given<typeof PROXY_OPTIONS>;

/** What `record` adds to the proxy. */
interface Keeping {
  folder: string;
  maxBytes?: number;
  onRecorded?(exchanges: number | undefined): void;
}

export interface RunningProxy {
  /** Its own address, as Anthropic's clients take it. */
  url: string;
  /** The same with `/v1`, as OpenAI's clients take it. */
  baseURL: string;
  /** The variable that gives `url` to clients of the server's own API, such as `OLLAMA_HOST`. */
  addressVariable?: string;
  /** What the command would have warned of, such as missing raw output. A `warn` callback takes them instead. */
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
  /** Ends the proxy, and a server that it started. It may be called again. */
  stop(): Promise<void>;
}

const REPAIR_IS_LIMITED =
  "without the raw output, --repair can only recover a call that the server left in the text. It cannot repair altered arguments, leaked markers or a parse error";

function chooseLogSource({ serverLog: file, serverLogCmd: command }: ProxyOptions): LogSource | undefined {
  if (file !== undefined && command !== undefined)
    throw new ConformError("give either --server-log or --server-log-cmd");
  if (file !== undefined) return { file };
  return command === undefined ? undefined : { command };
}

/** Resolves once a client can connect. After that, the signal does what `stop` does. It writes nothing. */
export async function proxy(options: ProxyOptions): Promise<RunningProxy> {
  const { file: _, ...running } = await startProxy(checkOptions(PROXY_OPTIONS, options));
  return running;
}

export async function startProxy(
  options: Checked<typeof PROXY_OPTIONS>,
  keeping?: Keeping,
): Promise<RunningProxy & { file: string }> {
  const { upstream: address, command = [], host, port = 0, unstream = false, askRaw = false } = options;
  const formats = await loadFormats(options.formats);
  const { adapters, relax, repair, format } = chooseProxySettings(options);
  const source = chooseLogSource(options);
  if ((address === undefined) === (command.length === 0))
    throw new ConformError(
      `${keeping ? "record" : "proxy"} needs either --upstream URL, or the server's command after --`,
    );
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
    folder: keeping?.folder,
    maxBytes: keeping?.maxBytes,
    onExchange: options.onExchange,
    unstream,
    askRaw,
    repair: repair ? formats : undefined,
    modelFormat: format === undefined ? undefined : formats.get(format),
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
      keeping?.onRecorded?.(exchanges);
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
    if (!complete && (keeping || repair)) warn(text);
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
