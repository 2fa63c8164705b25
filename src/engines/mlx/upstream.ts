// Records an mlx_lm.server. Only its log shows the raw output, so that takes a server which conform has started.
import { decodeRequest } from "../../apis/body.js";
import { DIALECTS } from "../../apis/dialects.js";
import type { ServerFacts, SideEvidence } from "../../core/exchange.js";
import type { Attempt } from "../../core/observation.js";
import type { Api } from "../../core/request.js";
import { HttpClient } from "../../util/http.js";
import { asString, type JsonObject } from "../../util/json.js";
import type { EvidenceSource, Upstream, UpstreamOptions } from "../engine.js";
import { unwatchedLifetime } from "../generic.js";
import { launchForRecording } from "../python-server.js";
import { DEFAULT_MODEL, mlxFlags } from "./command.js";
import { LoggedOutputs } from "./logged-outputs.js";
import { MlxLog } from "./server-log.js";
import { readStoredTemplate } from "./set-up/model-files.js";
import { mlxTraits, ONLY_IN_LOG } from "./traits.js";
import { watchForTraps } from "./traps.js";

const SIDE_CALL_TIMEOUT_MS = 10_000;
const COMPLAINT = /^\S+ \S+ - (?:WARNING|ERROR|CRITICAL) - /;

const ATTACHED = `Captures requests and replies. Raw output: NO (${ONLY_IN_LOG}). Prompt and template: NO.`;
const LAUNCHED =
  "Captures requests and replies, the template, and the raw output of one request at a time. Prompt: NO.";
const MIXED = "mlx_lm.server's log mixes the tokens of requests that are under way together";

export async function connect(url: URL, { warn }: UpstreamOptions): Promise<Upstream> {
  const check = watchForTraps(warn);
  return {
    url,
    coverage: { text: ATTACHED, complete: false },
    openEvidence: () => (api, message) => ({
      async finish(transfer) {
        const request = decodeRequest(message) ?? {};
        check(api, request, DIALECTS[api].decodeReply(transfer, request).attempt);
        return { engine: mlxTraits.id, rawMissing: ONLY_IN_LOG };
      },
    }),
    ...unwatchedLifetime(),
  };
}

function readFacts(command: readonly string[], request: JsonObject): ServerFacts | undefined {
  const asked = asString(request.model) || DEFAULT_MODEL;
  const model = asked === DEFAULT_MODEL ? mlxFlags.value(command, "--model") : asked;
  const template = mlxFlags.value(command, "--chat-template") || (model && readStoredTemplate(model));
  return template ? { props: { chat_template: template } } : undefined;
}

/** The log lacks the last token of a stop string, and shows the others. */
function mayEndInStopString(text: string, { stop }: JsonObject): boolean {
  const strings = [stop].flat().filter((each) => typeof each === "string");
  return strings.some((string) => [...string].some((_, at) => text.endsWith(string.slice(0, at + 1))));
}

function toEvidence(text: string | undefined, request: JsonObject, attempt: Attempt): SideEvidence {
  if (text === undefined) return { rawMissing: "mlx_lm.server's log shows no output for this request" };
  if (mayEndInStopString(text, request))
    return { rawMissing: "mlx_lm.server's log does not show where a stop string began" };
  const isWhole = !attempt.aborted && !attempt.failure && request.stop === undefined;
  return {
    raw: { text, source: "log", eos: isWhole ? attempt.reply?.finishReason !== "length" : undefined },
  };
}

function collectFromLog(
  log: MlxLog,
  client: HttpClient,
  command: readonly string[],
  warn: (text: string) => void,
): EvidenceSource {
  const check = watchForTraps(warn);
  const outputs = new LoggedOutputs();
  const entries = log.collect();
  const underWay = new Set<{ isAlone: boolean }>();

  async function readOutput(api: Api, request: JsonObject): Promise<string | undefined> {
    if (!(await log.catchUp(client))) return undefined;
    // The last entry may still be growing.
    outputs.read(entries.splice(0, entries.length - 1));
    return api === "chat" ? outputs.take(request) : undefined;
  }

  return (api, message) => {
    const own = { isAlone: underWay.size === 0 };
    for (const other of underWay) other.isAlone = false;
    underWay.add(own);
    return {
      async finish(transfer) {
        underWay.delete(own);
        const request = decodeRequest(message) ?? {};
        const { attempt } = DIALECTS[api].decodeReply(transfer, request);
        check(api, request, attempt);
        const text = await readOutput(api, request);
        const output = own.isAlone ? toEvidence(text, request, attempt) : { rawMissing: MIXED };
        return { engine: mlxTraits.id, server: readFacts(command, request), ...output };
      },
      cancel: () => void underWay.delete(own),
    };
  };
}

export async function launch(command: readonly string[], options: UpstreamOptions): Promise<Upstream> {
  const log = new MlxLog();
  const server = await launchForRecording([...command, "--log-level", "DEBUG"], options, COMPLAINT, log);
  const { url } = server;
  return {
    url,
    coverage: { text: LAUNCHED, complete: true },
    openEvidence(signal) {
      const client = new HttpClient(url, { timeoutMs: SIDE_CALL_TIMEOUT_MS, signal });
      return collectFromLog(log, client, command, options.warn);
    },
    ...server.lifetime(),
  };
}
