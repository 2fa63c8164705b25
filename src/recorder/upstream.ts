// The server behind the recorder: one that we start, or one that is already running.
import { randomUUID } from "node:crypto";
import { keyHeaders, LlamaClient } from "../llama/client.js";
import { serverUrl } from "../llama/http.js";
import { launchForCapture, parsingArgsOf } from "../llama/launch.js";
import { LogReader } from "../llama/log.js";
import { followFile } from "../llama/log-file.js";
import { NO_LOG_FOR_STREAMS } from "./evidence.js";

const LOG_CHECK_MS = 1500;
const MAX_REMEMBERED_COMPLAINTS = 1000;

export interface Upstream {
  url: URL;
  log?: LogReader;
  /** Known only of a server that we started. */
  serverArgs?: string[];
  /** Resolves with the cause, if a server that we started ends. */
  died: Promise<string>;
  close(): Promise<void>;
}

export async function launch(
  command: readonly string[],
  signal: AbortSignal,
  onComplaint: (text: string) => void,
): Promise<Upstream> {
  const server = await launchForCapture(command);
  // Until it is ready, its complaints wait: if it fails, the one message about that has them.
  const early: string[] = [];
  server.log.on("complaint", (text) => early.push(text));
  await server.ready(Infinity, signal);
  // A server repeats some warnings for every request. Once is enough.
  const told = new Set<string>();
  const tell = (text: string): void => {
    if (told.size >= MAX_REMEMBERED_COMPLAINTS) told.clear();
    if (!told.has(text)) onComplaint(text);
    told.add(text);
  };
  server.log.removeAllListeners("complaint").on("complaint", tell);
  early.forEach(tell);
  return {
    url: server.url,
    log: server.log,
    serverArgs: parsingArgsOf(command),
    died: server.exited.then((how) => `${command[0]} ${how}:\n${server.lastWords()}`),
    close: () => server.stop(),
  };
}

/** A verbose log shows each request. So a word sent to the server proves that this file is its verbose log. */
async function logEchoes(log: LogReader, client: LlamaClient): Promise<boolean> {
  const word = randomUUID();
  let seen: true | undefined;
  const look = (line: string): void => {
    if (line.includes(word)) seen = true;
  };
  log.on("line", look);
  const { response } = await client.post("/tokenize?autoload=false", { content: word });
  // Behind a key that we lack, the word proves nothing either way.
  const echoed = response?.status !== 200 || (await log.waitFor(() => seen, LOG_CHECK_MS));
  log.off("line", look);
  return echoed === true;
}

export interface AttachOptions {
  logFile?: string;
  unstream: boolean;
  key?: string;
  warn(message: string): void;
}

export async function attachTo(
  address: string,
  { logFile, unstream, key, warn }: AttachOptions,
): Promise<Upstream> {
  const url = serverUrl(address);
  const client = new LlamaClient(url, { headers: keyHeaders(key), timeoutMs: 5 * LOG_CHECK_MS });
  await client.reach();
  const died = new Promise<string>(() => {});
  if (logFile === undefined) {
    if (!unstream) warn(`the raw output of streamed replies will be missing: ${NO_LOG_FOR_STREAMS}`);
    return { url, died, close: async () => {} };
  }
  const log = new LogReader();
  const stopFollowing = followFile(logFile, (chunk) => log.write(chunk));
  if (!(await logEchoes(log, client)))
    warn(
      `${logFile} does not show this server's requests, so raw output may be missing. Start llama-server with --verbose --log-file ${logFile}`,
    );
  return { url, log, died, close: async () => stopFollowing() };
}
