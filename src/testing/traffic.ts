import { ConformError } from "../model/errors.js";
import { Recorder } from "../recorder/recorder.js";
import { attachTo, launch, type Upstream } from "../recorder/upstream.js";

export interface RecordOptions {
  /** The URL of a server that is already running. */
  upstream?: string;
  /** That server's verbose log, which shows the raw output of streams. */
  serverLog?: string;
  /** In place of `upstream`: the command line that starts the server. */
  command?: readonly string[];
  /** The folder to record into. Default: `recordings`. */
  out?: string;
}

export interface Traffic {
  /** The recorder's address, as Anthropic's clients take it. */
  url: string;
  /** The same with `/v1`, as OpenAI's clients take it. */
  baseURL: string;
  /** The recording. It is removed again if no exchange came. */
  file: string;
  /** What `conform record` would have warned of, such as missing raw output. */
  warnings: string[];
  /** Ends the recording, and a server that it started. It may be called again. */
  stop(): Promise<void>;
}

/** Starts a recorder on a free loopback port. */
export async function record({
  upstream: address,
  serverLog,
  command,
  out = "recordings",
}: RecordOptions): Promise<Traffic> {
  if ((address === undefined) === (command === undefined))
    throw new ConformError("record needs either upstream or command");
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const recorder = new Recorder({ host: "127.0.0.1", port: 0, folder: out, unstream: false, warn });
  let upstream: Upstream | undefined;
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= recorder.close().then(() => upstream?.close());
    return stopped;
  };
  try {
    const { origin, port } = await recorder.listen();
    const options = { signal: new AbortController().signal, warn, onComplaint: () => {} };
    const source = serverLog === undefined ? undefined : { file: serverLog };
    upstream = await (address === undefined
      ? launch(command ?? [], Number(port), options)
      : attachTo(address, { source, unstream: false }, options));
    if (!upstream.coverage.complete) warn(upstream.coverage.text);
    return { url: origin, baseURL: `${origin}/v1`, file: await recorder.record(upstream), warnings, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
