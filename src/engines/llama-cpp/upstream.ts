// The llama-server behind the recorder: one that we start, or one that is already running.

import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { DIALECTS } from "../../apis/dialects.js";
import { isProbe } from "../../core/probe-word.js";
import { keyHeaders } from "../../util/http.js";
import { describeSource, followLog, isStandardInput } from "../../util/log-sources.js";
import type { CaptureOptions, Upstream, UpstreamOptions } from "../engine.js";
import { unwatchedLifetime } from "../generic.js";
import { LlamaEvidenceCollector } from "./evidence/collector.js";
import { assessCoverage, mayEcho } from "./evidence/coverage.js";
import { type Server, SideCalls } from "./evidence/side-calls.js";
import { checkLog } from "./log/probe.js";
import { LogReader } from "./log/reader.js";
import { isRoutine, withoutNumbers } from "./log/routine.js";
import { LlamaClient } from "./server/client.js";
import { childrenShareLog, type Deployment, detectDeployment } from "./server/deployment.js";
import { launchForCapture, readApiKey } from "./server/launch.js";

const CALL_TIMEOUT_MS = 10_000;
const FILE_WAIT_MS = 1500;
/** Enough for ssh to connect, and for an old log to scroll by. */
const PIPE_WAIT_MS = 10_000;
const MAX_REMEMBERED_COMPLAINTS = 1000;

function evidenceFrom(
  server: Omit<Server, "signal">,
  kind: Deployment["kind"],
  log?: LogReader,
): Upstream["openEvidence"] {
  return (signal, setGate) => {
    const calls = new SideCalls({ ...server, signal }, kind, setGate);
    return (api, request, startedAt) =>
      new LlamaEvidenceCollector({ calls, log, signal }, DIALECTS[api], request, startedAt);
  };
}

/** A server repeats some warnings for every request. Once is enough, and its routine and our probes are not told. */
function onlyNews(tell: (text: string) => void): (text: string) => void {
  const told = new LRUCache<string, true>({ max: MAX_REMEMBERED_COMPLAINTS });
  return (text) => {
    if (isRoutine(text) || isProbe(text)) return;
    const wording = withoutNumbers(text);
    if (!told.has(wording)) tell(text);
    told.set(wording, true);
  };
}

const createClient = (url: URL, key: string | undefined, signal: AbortSignal): LlamaClient =>
  new LlamaClient(url, { headers: keyHeaders(key), timeoutMs: CALL_TIMEOUT_MS, signal });

export async function launch(
  command: readonly string[],
  takenPort: number,
  { key, signal, onComplaint, warn }: UpstreamOptions,
): Promise<Upstream> {
  const ownKey = readApiKey(command) ?? key;
  const { server, parsingArgs } = await launchForCapture(command, { takenPort, warn });
  const { url, log } = server;
  // Until it is ready, its complaints wait: if it fails, the one message about that has them.
  const early: string[] = [];
  log.on("complaint", (text) => early.push(text));
  await server.ready(Infinity, signal);
  const tell = onlyNews(onComplaint);
  log.removeAllListeners("complaint").on("complaint", tell);
  early.forEach(tell);

  const client = createClient(url, ownKey, signal);
  const { kind } = await detectDeployment(client);
  const probing = { isRouter: kind === "router", maxWaitMs: PIPE_WAIT_MS };
  const found = mayEcho(kind) ? await checkLog(log, client, probing) : undefined;
  // We chose the level of this log ourselves.
  const check = found === "own" ? "verbose" : found;
  return {
    url,
    openEvidence: evidenceFrom({ url, serverArgs: parsingArgs }, kind, log),
    coverage: assessCoverage({ kind, log: { name: `the output of ${command[0]}`, check }, unstream: false }),
    ...server.lifetime(),
  };
}

/** In `llama-server ... | conform record`, both start at once, and the model has yet to load. */
async function untilLoaded(client: LlamaClient, givenUp: () => boolean): Promise<void> {
  while (!givenUp()) {
    const { response } = await client.get("/props?autoload=false");
    if (response && response.status !== 503) return;
    await sleep(100);
  }
}

export async function connect(
  url: URL,
  { source, unstream }: CaptureOptions,
  { key, signal, onComplaint, warn }: UpstreamOptions,
): Promise<Upstream> {
  const client = createClient(url, key, signal);
  const log = source && new LogReader({ blankGarbled: true });
  const warnOnce = onlyNews(warn);
  log?.on("line", (line) => {
    if (/^\[[\d.]+\w blob data\]$/.test(line))
      warnOnce("journalctl hides some tokens of the log. Add -a to it");
  });
  let ended = false;
  const onEnd = (how: string): void => {
    ended = true;
    if (!signal.aborted) warn(`${how}. Raw output is missing until the log is back`);
  };
  const stopFollowing = source && log ? followLog(source, log, onEnd) : () => {};
  try {
    if (isStandardInput(source)) {
      log?.on("complaint", onlyNews(onComplaint));
      await untilLoaded(client, () => ended || signal.aborted);
    }
    await client.reach();
  } catch (error) {
    stopFollowing();
    throw error;
  }
  const { kind } = await detectDeployment(client);
  const file = source && "file" in source && !isStandardInput(source) ? source.file : undefined;
  const maxWaitMs = file === undefined ? PIPE_WAIT_MS : FILE_WAIT_MS;
  const probing = { isRouter: kind === "router", maxWaitMs, givenUp: () => ended };
  const check = log && mayEcho(kind) ? await checkLog(log, client, probing) : undefined;
  const overwritten = kind === "router" && file !== undefined && (await childrenShareLog(client, file));
  return {
    url,
    openEvidence: evidenceFrom({ url }, kind, log),
    coverage: assessCoverage({
      kind,
      log: source && { name: describeSource(source), check, overwritten },
      unstream,
    }),
    ...unwatchedLifetime(),
    close: async () => stopFollowing(),
  };
}
