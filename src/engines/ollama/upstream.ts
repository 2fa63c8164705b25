// The Ollama behind the recorder: one that we start, or one that is already running.
import { HttpClient, keyHeaders } from "../../util/http.js";
import { clip } from "../../util/text.js";
import type { CaptureOptions, Coverage, Upstream, UpstreamOptions } from "../engine.js";
import { unwatchedLifetime } from "../generic.js";
import { freeAddress } from "../server-process.js";
import { OllamaEvidence, type Sources } from "./evidence/collector.js";
import { TraceLog } from "./evidence/trace-log.js";
import { OllamaProcess, START_TIMEOUT_MS } from "./process.js";
import { fetchVersion, isBefore, SHOWS_EVIDENCE_FROM } from "./version.js";

const CALL_TIMEOUT_MS = 10_000;
/** A parser's complaint quotes the whole call. */
const LONGEST_COMPLAINT = 300;

const ROUTES = "on /api/chat and /v1/chat/completions";

function assessCoverage(version: string, hasLog: boolean, askRaw: boolean): Coverage {
  const captures = `Captures requests and replies of Ollama ${version}`;
  if (isBefore(version, SHOWS_EVIDENCE_FROM))
    return {
      text: `${captures}. Raw output and prompt: NO (they need Ollama ${SHOWS_EVIDENCE_FROM} or newer).`,
      complete: false,
    };
  if (askRaw)
    return {
      text: `${captures}, with raw output and prompt ${hasLog ? "from its log, or else " : ""}${ROUTES}.`,
      complete: true,
    };
  if (hasLog)
    return {
      text: `${captures}, with prompt and raw output. A model without a built-in parser, and requests that overlap, need --ask-raw for the raw output.`,
      complete: true,
    };
  return {
    text: `${captures}, with the prompt ${ROUTES}. Raw output: NO (add --ask-raw, or use conform record -- ollama serve).`,
    complete: false,
  };
}

function evidenceFrom(
  url: URL,
  key: string | undefined,
  version: string,
  log?: Sources["log"],
): Upstream["openEvidence"] {
  return (signal, setGate) => {
    setGate(true);
    const client = new HttpClient(url, { headers: keyHeaders(key), timeoutMs: CALL_TIMEOUT_MS, signal });
    const rendersPrompts = !isBefore(version, SHOWS_EVIDENCE_FROM);
    const evidence = new OllamaEvidence({ client, version, rendersPrompts, log });
    return (api, request, startedAt) => evidence.begin(api, request, startedAt);
  };
}

/** It keeps the user's models and settings. Only its port and the level of its log are ours. */
export async function launch(
  command: readonly string[],
  { key, signal, onComplaint, askRaw = false }: UpstreamOptions,
): Promise<Upstream> {
  const server = new OllamaProcess(command, await freeAddress(), { ...process.env, OLLAMA_DEBUG: "2" });
  const trace = new TraceLog((text) => onComplaint(clip(text, LONGEST_COMPLAINT)));
  server.log.on("line", (line) => trace.read(line));
  await server.ready(START_TIMEOUT_MS, signal);
  const { version } = server;
  const waitFor = (check: () => true | undefined, ms: number) => server.log.waitFor(check, ms, signal);
  return {
    url: server.url,
    openEvidence: evidenceFrom(server.url, key, version, { trace, waitFor }),
    coverage: assessCoverage(version, true, askRaw),
    ...server.lifetime(),
  };
}

export async function connect(
  url: URL,
  { unstream }: CaptureOptions,
  { key, signal, askRaw = false, warn }: UpstreamOptions,
): Promise<Upstream> {
  if (unstream) warn("--unstream gets no raw output from Ollama. Use --ask-raw instead");
  const client = new HttpClient(url, { headers: keyHeaders(key), timeoutMs: CALL_TIMEOUT_MS, signal });
  const version = (await fetchVersion(client)) ?? "0";
  return {
    url,
    openEvidence: evidenceFrom(url, key, version),
    coverage: assessCoverage(version, false, askRaw),
    ...unwatchedLifetime(),
  };
}
