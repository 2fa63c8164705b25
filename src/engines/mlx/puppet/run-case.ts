// Runs one case on the puppet.
import { DIALECTS } from "../../../apis/dialects.js";
import type { EngineTraits } from "../../../core/engine-traits.js";
import type { Attempt, Observation, Skipped } from "../../../core/observation.js";
import { untilStopString } from "../../../core/request.js";
import { forPuppet, withThinking } from "../../../puppet/cue.js";
import { opensThinkingAsScripted, rulesOutThinking } from "../../../puppet/placement.js";
import {
  answeringPlainly,
  hasThinking,
  isRequestOnly,
  REQUEST_ONLY_NOTE,
  type ScriptedCase,
  usesThinking,
} from "../../../puppet/scripted-case.js";
import { HttpClient } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { classifyError } from "../errors.js";
import { mlxTraits } from "../traits.js";
import { Puppet, type PuppetSetting } from "./puppet.js";

const NO_PARSER = "mlx-lm has no parser for the calls of this template.";

/** The server had loaded the puppet, so an error of unknown wording while it rendered is the template's. */
const traitsAfterRefusal: EngineTraits = {
  ...mlxTraits,
  classifyError(failure) {
    const error = classifyError(failure);
    return error.kind === "other" && failure.status === 404 ? { ...error, kind: "template-refusal" } : error;
  },
};

export interface Placement {
  puppet: Puppet;
  request: JsonObject;
  /** Undefined if the server does not render the request. */
  prompt?: string;
}

function canFollow(scripted: ScriptedCase, prompt: string): boolean {
  if (!opensThinkingAsScripted(scripted, prompt)) return false;
  // A case may well be about a model that thinks although it was told not to.
  const { thinkingOff } = mlxTraits.parsingFacts(undefined, scripted.subject.request);
  return thinkingOff || !hasThinking(scripted) || !rulesOutThinking(scripted, prompt);
}

/** Finds a form of the request whose prompt ends in the thinking state of the script. */
export async function place(puppet: Puppet): Promise<Placement | Skipped> {
  const { scripted, setting } = puppet;
  const asked = forPuppet(scripted.subject.request);
  for (const request of [asked, withThinking(asked, usesThinking(scripted))]) {
    const prompt = await puppet.render(request);
    if (isRequestOnly(scripted))
      return { puppet: new Puppet(answeringPlainly(scripted, prompt), setting), request, prompt };
    if (prompt === undefined || canFollow(scripted, prompt)) return { puppet, request, prompt };
  }
  return { skipped: "No switch makes this template's prompt end as the case's thinking_open says." };
}

/** The first cut runs whole and streamed. Of the others only the stream counts, and the whole reply checks the puppet. */
async function sayAll({ puppet, request, prompt }: Placement, streams: boolean): Promise<Attempt[]> {
  const { subject, output } = puppet.scripted;
  const { text: raw, stopString } = untilStopString(output, subject.request);
  const attempts: Attempt[] = [];
  for (const [at, script] of puppet.scripts.entries()) {
    const whole = await puppet.say(request, script, false);
    if (whole.failure?.kind === "status") return [{ ...whole, raw: subject.output, prompt }];
    const streamed = streams ? [await puppet.say(request, script, true)] : [];
    for (const attempt of at === 0 ? [whole, ...streamed] : streamed)
      attempts.push({ ...attempt, variant: script.name, raw, stopString, prompt });
  }
  return attempts;
}

async function askOtherApi(
  { subject }: ScriptedCase,
  { server, timeoutMs }: PuppetSetting,
): Promise<Skipped> {
  const { path } = DIALECTS[subject.api];
  const { response } = await new HttpClient(server.serverProcess.url, { timeoutMs }).post(path, {});
  return response?.status === 404
    ? { skipped: `mlx_lm.server has no ${path}. It serves only the chat API.`, lacksRoute: true }
    : { skipped: `The puppet cannot be cued on this mlx-lm's ${path}.` };
}

export interface RunOptions {
  streams: boolean;
  /** The template is that of the user's model, so it matters to them what becomes of its calls without a parser. */
  isUsersTemplate: boolean;
  serverArgs: readonly string[];
}

export async function runScriptedCase(
  scripted: ScriptedCase,
  setting: PuppetSetting,
  { streams, isUsersTemplate, serverArgs }: RunOptions,
): Promise<Observation> {
  if (scripted.subject.api !== "chat") return askOtherApi(scripted, setting);
  const puppet = new Puppet(scripted, setting);
  const requestOnly = isRequestOnly(scripted) || undefined;
  const lacksParser = !requestOnly && (await puppet.lacksParser());
  if (lacksParser && !isUsersTemplate) return { skipped: NO_PARSER };
  const placement = await place(puppet);
  if ("skipped" in placement) return placement;
  return {
    author: "script",
    parser: "server",
    engine: placement.prompt === undefined ? traitsAfterRefusal : mlxTraits,
    template: scripted.config.template,
    serverArgs,
    requestOnly,
    note: lacksParser ? NO_PARSER : requestOnly && `${REQUEST_ONLY_NOTE}.`,
    attempts: await sayAll(placement, streams && !requestOnly),
  };
}
