// Fits a server to a part, and makes the request that has it say each cut.
import { ConformError } from "../../model/errors.js";
import type { JsonObject } from "../../model/json.js";
import { withCues, withTokenLimit } from "./cue.js";
import { type Part, piecesOf } from "./part.js";
import type { Placement } from "./placement.js";
import { ownPlan, PROMPT_BUDGET, resizedPlan } from "./plan.js";
import type { Lane } from "./pool.js";
import { type ScriptToken, spell } from "./script.js";
import type { Stage } from "./stage.js";
import { EOS_ID, Vocabulary } from "./vocabulary.js";

const MAX_SCRIPT_TOKENS = 30_000;
const MAX_PROMPT_TOKENS = 30_000;
/** The server parses all of the output again at each token, so its time grows with the square of this. */
const MAX_OUTPUT_CHARACTERS = 250_000;

export interface Take {
  /** The name of its cut. */
  name?: string;
  script: ScriptToken[];
  request: JsonObject;
}

/** Undefined if the stage's vocabulary lacks a piece. */
async function measure({ vocabulary, client, server }: Stage, { cuts, subject }: Part, prompt: string) {
  const scripts = cuts.map(({ pieces }) => spell(pieces, vocabulary, !subject.cutOff));
  if (!scripts.every((script) => script !== undefined)) return undefined;
  const tokens = await client.tokenize(prompt);
  if (!tokens) {
    // So that the next case gets a new one.
    await server.stop("SIGKILL");
    throw new ConformError(`${server.command[0]} did not answer /tokenize`);
  }
  const cueAt = tokens.findIndex((id) => id >= vocabulary.size);
  return { scripts, promptTokens: tokens.length, afterCues: tokens.length - 1 - cueAt };
}

export async function takesOf(
  lane: Lane,
  part: Part,
  { request, index, prompt }: Placement,
): Promise<Take[]> {
  const { subject, setting, cuts } = part;
  if (part.output.length > MAX_OUTPUT_CHARACTERS)
    throw new ConformError(
      `${subject.id}: the output has ${part.output.length} characters; the puppet's limit is ${MAX_OUTPUT_CHARACTERS}`,
    );
  let stage = await lane.stage();
  let measured = await measure(stage, part, prompt);
  if (!measured || measured.promptTokens > PROMPT_BUDGET) {
    stage = await lane.replan(
      ownPlan(setting, [...piecesOf(part, "word"), ...piecesOf(part, "long")], prompt),
    );
    measured = await measure(stage, part, prompt);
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
  if (needed > stage.plan.lag || promptTokens + 2 * stage.plan.lag >= stage.plan.context)
    stage = await lane.replan(resizedPlan(stage.plan, needed, promptTokens));

  return scripts.map((script, at) => {
    // The first cue must lie exactly `lag` tokens before the prompt's last.
    const padding = Vocabulary.cue(EOS_ID).repeat(stage.plan.lag + 1 - script.length - afterCues);
    const cues = script.map(({ id }) => Vocabulary.cue(id)).join("") + padding;
    // With room for one more token, a turn that ends by itself is not reported as cut by the limit.
    const limit = script.length + (subject.cutOff ? 0 : 1);
    return {
      name: cuts[at]?.name,
      script,
      request: withTokenLimit(
        { ...withCues(request, index, cues, subject.api), temperature: 0 },
        limit,
        subject.api,
      ),
    };
  });
}
