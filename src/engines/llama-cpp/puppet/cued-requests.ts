// Fits a server to a case, and makes the request that has it say each tokenization.

import { withCues, withTokenLimit } from "../../../puppet/cue.js";
import { ownPlan, PROMPT_BUDGET, resizedPlan } from "../../../puppet/plan.js";
import { type ScriptToken, spell } from "../../../puppet/script.js";
import { listPieces, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { EOS_ID, Vocabulary } from "../../../puppet/vocabulary.js";
import { ConformError } from "../../../util/errors.js";
import type { JsonObject } from "../../../util/json.js";
import type { Placement } from "./placement.js";
import type { PuppetServer, ServerSlot } from "./puppet-server.js";

const MAX_SCRIPT_TOKENS = 30_000;
const MAX_PROMPT_TOKENS = 30_000;
/** The server parses all of the output again at each token, so its time grows with the square of this. */
const MAX_OUTPUT_CHARACTERS = 250_000;

export interface CuedRequest {
  /** The name of its tokenization. */
  name?: string;
  script: ScriptToken[];
  request: JsonObject;
}

/** Undefined if the server's vocabulary lacks a piece. */
async function measure(
  { vocabulary, client, serverProcess }: PuppetServer,
  { tokenizations, subject }: ScriptedCase,
  prompt: string,
) {
  const scripts = tokenizations.map(({ pieces }) => spell(pieces, vocabulary, !subject.cutOff));
  if (!scripts.every((script) => script !== undefined)) return undefined;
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
  const { subject, config, tokenizations } = scripted;
  if (scripted.output.length > MAX_OUTPUT_CHARACTERS)
    throw new ConformError(
      `${subject.id}: the output has ${scripted.output.length} characters; the puppet's limit is ${MAX_OUTPUT_CHARACTERS}`,
    );
  let server = await slot.server();
  let measured = await measure(server, scripted, prompt);
  if (!measured || measured.promptTokens > PROMPT_BUDGET) {
    server = await slot.replan(
      ownPlan(config, [...listPieces(scripted, "word"), ...listPieces(scripted, "long")], prompt),
    );
    measured = await measure(server, scripted, prompt);
  }
  if (!measured) throw new ConformError(`${subject.id}: the puppet cannot spell this output`);
  const { scripts, promptTokens, afterCues } = measured;
  const needed = Math.max(...scripts.map(({ length }) => length)) + afterCues;
  if (needed > MAX_SCRIPT_TOKENS)
    throw new ConformError(
      `${subject.id}: the output needs ${needed} tokens; the puppet's limit is ${MAX_SCRIPT_TOKENS}`,
    );
  if (promptTokens > MAX_PROMPT_TOKENS)
    throw new ConformError(
      `${subject.id}: the prompt needs ${promptTokens} tokens; the puppet's limit is ${MAX_PROMPT_TOKENS}`,
    );
  if (needed > server.plan.lag || promptTokens + 2 * server.plan.lag >= server.plan.context)
    server = await slot.replan(resizedPlan(server.plan, needed, promptTokens));

  return scripts.map((script, at) => {
    // The first cue must lie exactly `lag` tokens before the prompt's last.
    const padding = Vocabulary.cue(EOS_ID).repeat(server.plan.lag + 1 - script.length - afterCues);
    const cues = script.map(({ id }) => Vocabulary.cue(id)).join("") + padding;
    // With room for one more token, a turn that ends by itself is not reported as cut by the limit.
    const limit = script.length + (subject.cutOff ? 0 : 1);
    return {
      name: tokenizations[at]?.name,
      script,
      request: withTokenLimit(
        { ...withCues(request, index, cues, subject.api), temperature: 0 },
        limit,
        subject.api,
      ),
    };
  });
}
