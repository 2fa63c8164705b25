// llama-server's time to render a prompt grows with the square of its turns, and each attempt renders it again.
// Its parser and grammar do not depend on the middle of a history. So a long one is rendered once, for the prompt
// audit, and the attempts run on its two ends.

import { DIALECTS, requestIn } from "../../../apis/dialects.js";
import type { Attempt, Observation } from "../../../core/observation.js";
import type { Api } from "../../../core/request.js";
import { forPuppet, listTurns, withTokenLimit } from "../../../puppet/cue.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import { asObject, type Json, type JsonObject } from "../../../util/json.js";
import { alphanumeric } from "../../../util/text.js";
import { exceedsContext } from "../model-limits.js";
import { place } from "./placement.js";
import type { PuppetServer, ServerSlot } from "./puppet-server.js";
import { runScriptedCase } from "./run-case.js";
import { withTruePrompt } from "./true-prompt.js";

/** Below this many messages or items, rendering costs less than the rest of an attempt. */
const LONG_HISTORY = 200;
const KEPT_MODEL_TURNS = 4;
/** How many letters and digits at the end of the two prompts must agree. */
const SHARED_ENDING = 40;

type Rendered = Pick<Attempt, "prompt" | "converted">;

/** A response's calls and reasoning have no role. */
function isByModel(turn: Json | undefined): boolean {
  const { role, type } = asObject(turn);
  return role === undefined ? !String(type).endsWith("_output") : role === "assistant";
}

/** All before the model's first turn, and all from one of its last turns on. Roles then alternate as they did. */
function keepBothEnds(turns: Json[]): Json[] | undefined {
  if (turns.length < LONG_HISTORY) return undefined;
  const starts = [...turns.keys()].filter(
    (index) => isByModel(turns[index]) && !isByModel(turns[index - 1] ?? { role: "user" }),
  );
  if (starts.length <= KEPT_MODEL_TURNS) return undefined;
  return [...turns.slice(0, starts[0]), ...turns.slice(starts.at(-KEPT_MODEL_TURNS))];
}

/** It has no prompt if the server refuses the request. */
async function render(server: PuppetServer, api: Api, request: JsonObject): Promise<Rendered> {
  if (api === "chat") return { prompt: await server.client.prompt(request) };
  const { path, decodeReply } = DIALECTS[api];
  const limited = withTokenLimit(request, 1, api);
  const send = async () => decodeReply(await server.client.post(path, limited), limited).attempt;
  const { failure, prompt, converted } = await withTruePrompt(server, api, limited, send);
  return !failure || exceedsContext(failure) ? { prompt, converted } : {};
}

const endAlike = (one: string, other: string): boolean =>
  alphanumeric(one).endsWith(alphanumeric(other).slice(-SHARED_ENDING));

/** Undefined where the short history cannot stand for the long one. */
async function runOnBothEnds(
  slot: ServerSlot,
  scripted: ScriptedCase,
  streams: boolean,
): Promise<Observation | undefined> {
  const { api, request, native = request } = scripted.subject;
  const { turnsField } = DIALECTS[api].edits;
  const ends = keepBothEnds(listTurns(native, api));
  if (!ends) return undefined;
  const shortened = {
    ...scripted,
    subject: { ...scripted.subject, ...requestIn(api, { ...native, [turnsField]: ends }) },
  };
  const server = await slot.server();
  // It says with which thinking switches the request is sent.
  const placement = await place(server.client, shortened);
  if (!("prompt" in placement)) return undefined;
  const whole = await render(server, api, {
    ...placement.request,
    [turnsField]: forPuppet(native, api)[turnsField],
  });
  if (whole.prompt === undefined || !endAlike(whole.prompt, placement.prompt)) return undefined;

  const observation = await runScriptedCase(slot, shortened, streams);
  if ("skipped" in observation) return observation;
  return { ...observation, attempts: observation.attempts.map((attempt) => ({ ...attempt, ...whole })) };
}

/** As `runScriptedCase`, at a cost that suits a history of any length. */
export async function runWithAnyHistory(
  slot: ServerSlot,
  scripted: ScriptedCase,
  streams: boolean,
): Promise<Observation> {
  return (await runOnBothEnds(slot, scripted, streams)) ?? runScriptedCase(slot, scripted, streams);
}
