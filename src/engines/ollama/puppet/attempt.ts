// Sends one cued request, and makes sure that the puppet said its script.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt } from "../../../core/observation.js";
import { untilStopString } from "../../../core/request.js";
import { withCues, withTokenLimit } from "../../../puppet/cue.js";
import { isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { CUE_RANGE, EOS_ID } from "../../../puppet/vocabulary.js";
import { jsonBody } from "../../../util/http.js";
import { asString } from "../../../util/json.js";
import { asBrokenBytes, listMessages, listTokens } from "../logprobs.js";
import { showsEvidence } from "../rendering.js";
import type { ModelSetUp } from "./built-in.js";
import type { Cued } from "./fitting.js";
import type { HostSource } from "./hosts.js";
import type { Placement } from "./placement.js";
import type { Puppet, PuppetHost } from "./server.js";

export interface Run {
  source: HostSource;
  plan: Puppet["plan"];
  setUp: ModelSetUp;
  scripted: ScriptedCase;
  placement: Placement;
}

/** With room for one more token, a turn that ends by itself is not reported as cut by the limit. */
const tokenLimit = ({ script }: Cued): number => script.length + Number(script.at(-1)?.id === EOS_ID);

/** What the puppet says to the same prompt with no parser in the way. */
async function sayUnparsed(
  host: PuppetHost,
  { name }: Puppet,
  { placement }: Run,
  cued: Cued,
): Promise<string> {
  const prompt = placement.prompt.replace(CUE_RANGE, cued.cues);
  const options = { temperature: 0, num_predict: tokenLimit(cued), stop: [] };
  const answer = await host.client.post("/api/generate", {
    model: name,
    prompt,
    raw: true,
    stream: false,
    options,
  });
  return asString(jsonBody(answer)?.response);
}

/** Undefined if the puppet said something else, so that the reply shows nothing about the parser. */
export async function runAttempt(run: Run, cued: Cued, stream: boolean): Promise<Attempt | undefined> {
  const { scripted, placement, setUp } = run;
  const { api } = scripted.subject;
  const { path, decodeReply } = DIALECTS[api];
  const host = await run.source();
  const puppet = await host.puppet(run.plan, setUp);
  const cuedRequest = withTokenLimit(
    withCues(placement.request, placement.index, cued.cues, api),
    tokenLimit(cued),
    api,
  );
  const request = {
    ...withStream(cuedRequest, stream),
    model: puppet.name,
    logprobs: showsEvidence(api) || undefined,
  };
  const transfer = await host.client.post(path, request);
  const { attempt } = decodeReply(transfer, request);
  if (attempt.failure?.kind === "connection") {
    await host.stop();
    return { ...attempt, variant: cued.name, raw: scripted.output };
  }
  // After an error of its parser, Ollama up to 0.24 answers no other request for that model.
  const isFinished = Boolean(attempt.reply?.finishReason);
  if (!isFinished) await host.unload(puppet);

  const stop = scripted.subject.request.stop ?? setUp.stop;
  const { text: raw, stopString } = untilStopString(scripted.output, { stop });
  const isListed = asBrokenBytes(listTokens(listMessages(transfer)).join("")) === asBrokenBytes(raw);
  const followed = isListed || isRequestOnly(scripted) || (await saidUnlisted());
  return followed ? { ...attempt, variant: cued.name, raw, stopString } : undefined;

  /** An error lists no tokens, nor do some routes, and a parser that holds text back may lose them. */
  async function saidUnlisted(): Promise<boolean> {
    // A grammar may have led it astray, and the request without a parser would not show that.
    if (scripted.subject.request.response_format) return false;
    const count = attempt.completionTokens;
    if (count !== undefined && stopString === undefined && count !== cued.script.length) return false;
    const again = await run.source();
    return (await sayUnparsed(again, await again.puppet(run.plan, setUp), run, cued)).startsWith(raw);
  }
}
