// Fits a server to a case, and makes the request that has it say each tokenization.

import { withCues, withTokenLimit } from "../../../puppet/cue.js";
import {
  type CuedScript,
  cannotSpell,
  cueAll,
  findLeastLag,
  type Spelling,
  spellAll,
} from "../../../puppet/cued-script.js";
import type { Placement } from "../../../puppet/placement.js";
import { ownPlan, PROMPT_BUDGET, resizedPlan } from "../../../puppet/plan.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import { ConformError } from "../../../util/errors.js";
import type { JsonObject } from "../../../util/json.js";
import type { PuppetServer, ServerSlot } from "./puppet-server.js";

/** The server parses all of the output again at each token, so its time grows with the square of this. */
const MAX_OUTPUT_CHARACTERS = 250_000;

export interface CuedRequest extends CuedScript {
  request: JsonObject;
}

/** Undefined if the server's vocabulary lacks a piece. */
async function measure(
  { vocabulary, client, serverProcess }: PuppetServer,
  scripted: ScriptedCase,
  prompt: string,
): Promise<Spelling | undefined> {
  const scripts = spellAll(scripted, vocabulary);
  if (!scripts) return undefined;
  const tokens = await client.tokenize(prompt);
  if (!tokens) {
    // So that the next case gets a new one.
    await serverProcess.stop("SIGKILL");
    throw new ConformError(`${serverProcess.command[0]} did not answer /tokenize`);
  }
  const cueAt = tokens.findIndex((id) => id >= vocabulary.size);
  return { scripts, promptTokens: tokens.length, afterCues: tokens.length - 1 - cueAt };
}

export async function buildCuedRequests(
  slot: ServerSlot,
  scripted: ScriptedCase,
  { request, index, prompt }: Placement,
): Promise<CuedRequest[]> {
  const { subject } = scripted;
  if (scripted.output.length > MAX_OUTPUT_CHARACTERS)
    throw new ConformError(
      `${subject.id}: the output has ${scripted.output.length} characters; the puppet's limit is ${MAX_OUTPUT_CHARACTERS}`,
    );
  let server = await slot.server();
  let measured = await measure(server, scripted, prompt);
  if (!measured || measured.promptTokens > PROMPT_BUDGET) {
    server = await slot.replan(ownPlan(scripted, prompt));
    measured = await measure(server, scripted, prompt);
  }
  if (!measured) throw cannotSpell(scripted);
  const { promptTokens } = measured;
  const leastLag = findLeastLag(scripted, measured);
  if (leastLag > server.plan.lag || promptTokens + 2 * server.plan.lag >= server.plan.context)
    server = await slot.replan(resizedPlan(server.plan, leastLag, promptTokens));

  return cueAll(scripted, measured, server.plan.lag).map((cued) => {
    const greedy = { ...withCues(request, index, cued.cues, subject.api), temperature: 0 };
    return { ...cued, request: withTokenLimit(greedy, cued.tokenLimit, subject.api) };
  });
}
