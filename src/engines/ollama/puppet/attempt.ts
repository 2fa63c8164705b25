// Sends one cued request, and makes sure that the puppet said its script.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt } from "../../../core/observation.js";
import { untilStopString } from "../../../core/request.js";
import { withCues, withTokenLimit } from "../../../puppet/cue.js";
import type { CuedScript } from "../../../puppet/cued-script.js";
import type { Placement } from "../../../puppet/placement.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { CUE_RANGE } from "../../../puppet/vocabulary.js";
import { jsonBody } from "../../../util/http.js";
import { asString, type JsonObject, stringifyJson } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";
import { asBrokenBytes, listMessages, listTokens } from "../logprobs.js";
import { showsEvidence } from "../rendering.js";
import type { ModelSetUp } from "./built-in.js";
import type { HostSource } from "./server.js";

/** What an attempt sent, and to which puppet. */
export interface SentRequest {
  plan: PuppetPlan;
  path: string;
  request: JsonObject;
}

export type OnSent = (attempt: Attempt, sent: SentRequest) => void;

export interface Run {
  source: HostSource;
  plan: PuppetPlan;
  setUp: ModelSetUp;
  scripted: ScriptedCase;
  placement: Placement;
  onSent?: OnSent;
}

/** Newer versions may leave such a model to llama-server, which has a grammar for calls and then lists no tokens. */
const mayMeetGrammar = ({ scripted, setUp }: Run): boolean =>
  Boolean(!setUp.parser && setUp.chatTemplate && scripted.subject.request.tools);

function listsTokens(run: Run, stream: boolean): boolean {
  const { subject } = run.scripted;
  if (!showsEvidence(subject.api) || mayMeetGrammar(run)) return false;
  // A list would start a stream early, and so change how an error reaches the client.
  return !stream || Boolean(subject.request.response_format);
}

function buildCuedRequest(run: Run, cued: CuedScript, stream: boolean): JsonObject {
  const { scripted, placement } = run;
  const { api } = scripted.subject;
  const request = withCues(placement.request, placement.index, cued.cues, api);
  const limited = withTokenLimit(request, cued.tokenLimit, api);
  return withStream({ ...limited, logprobs: listsTokens(run, stream) || undefined }, stream);
}

const describeOutcome = ({ reply, failure }: Attempt): string =>
  stringifyJson([failure?.message, reply && { ...reply, calls: reply.calls.map(({ id, ...call }) => call) }]);

/** What the puppet says to the same prompt with no parser in the way. */
async function sayUnparsed({ source, plan, setUp, placement }: Run, cued: CuedScript): Promise<string> {
  const host = await source();
  const { name: model } = await host.puppet(plan, setUp);
  const prompt = placement.prompt.replace(CUE_RANGE, cued.cues);
  const options = { temperature: 0, num_predict: cued.tokenLimit, stop: [] };
  const answer = await host.client.post("/api/generate", {
    model,
    prompt,
    raw: true,
    think: false,
    stream: false,
    options,
  });
  return asString(jsonBody(answer)?.response);
}

async function followedScript(
  run: Run,
  cued: CuedScript,
  attempt: Attempt,
  transfer: Transfer,
): Promise<boolean> {
  const { raw = "", stopString, completionTokens } = attempt;
  if (asBrokenBytes(listTokens(listMessages(transfer)).join("")) === asBrokenBytes(raw)) return true;
  // An error lists no tokens, nor do some routes, and a parser that holds text back may lose them.
  const isCounted = completionTokens !== undefined && stopString === undefined;
  if (isCounted && completionTokens !== cued.script.length) return false;
  // A grammar may have led it astray, which the request without a parser would not show.
  if (run.scripted.subject.request.response_format || (attempt.failure && mayMeetGrammar(run))) return false;
  return (await sayUnparsed(run, cued)).startsWith(raw);
}

/**
 * Undefined if the puppet said something else, so that the reply shows nothing about the parser.
 * A reply like one of the case's `earlier` attempts needs no such check.
 */
export async function runAttempt(
  run: Run,
  cued: CuedScript,
  stream: boolean,
  earlier: readonly Attempt[],
): Promise<Attempt | undefined> {
  const { scripted, setUp } = run;
  const { path, decodeReply } = DIALECTS[scripted.subject.api];
  const host = await run.source();
  const puppet = await host.puppet(run.plan, setUp);
  const request = { ...buildCuedRequest(run, cued, stream), model: puppet.name };
  const transfer = await host.client.post(path, request);
  const stop = scripted.subject.request.stop ?? setUp.stop;
  const { text: raw, stopString } = untilStopString(scripted.output, { stop });
  const attempt = { ...decodeReply(transfer, request).attempt, variant: cued.name, raw, stopString };
  run.onSent?.(attempt, { plan: run.plan, path, request });
  if (attempt.failure?.kind === "connection") {
    await host.stop();
    return attempt;
  }
  // After an error of its parser, Ollama up to 0.24 may answer no other request for that model.
  if (!attempt.reply?.finishReason) await host.unload(puppet);
  const isKnown = earlier.map(describeOutcome).includes(describeOutcome(attempt));
  if (isKnown || isRequestOnly(scripted)) return attempt;
  return (await followedScript(run, cued, attempt, transfer)) ? attempt : undefined;
}
