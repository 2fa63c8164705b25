// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.

import { type Api, isPrefilled } from "../../../core/request.js";
import { startsInThinking } from "../../../formats/subject-reading.js";
import { promptClosesThinking, promptOpensThinking } from "../../../formats/thinking.js";
import { forPuppet, listTurns, withCues, withThinking } from "../../../puppet/cue.js";
import { hasThinking, isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "../../../puppet/vocabulary.js";
import { jsonBody } from "../../../util/http.js";
import { asString, type JsonObject } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";
import { toChat } from "../chat-conversion.js";
import type { LlamaClient } from "../server/client.js";
import { llamaCppTraits } from "../traits.js";

export interface Placement {
  request: JsonObject;
  /** The message that carries the cues. */
  index: number;
  /** As rendered with a single cue. */
  prompt: string;
}

/** The server would not render the request. That is its answer to the case. */
export interface Unrendered {
  request: JsonObject;
  transfer: Transfer;
}

/** Some templates drop the last message, so earlier ones are tried too. */
async function placeCues(
  client: LlamaClient,
  request: JsonObject,
  api: Api,
): Promise<Placement | Unrendered | undefined> {
  // A server gives a prefill back as part of the reply, so cues must not stand in it.
  const count = listTurns(request, api).length - (isPrefilled(toChat(api, request)) ? 1 : 0);
  for (let index = count - 1; index >= Math.max(0, count - 4); index--) {
    const transfer = await client.render(toChat(api, withCues(request, index, Vocabulary.cue(EOS_ID), api)));
    const body = jsonBody(transfer);
    if (!body) return { request, transfer };
    const prompt = asString(body.prompt);
    if (prompt.match(CUE_RANGE)?.length === 1) return { request, index, prompt };
  }
  return undefined;
}

/** Why the script cannot follow this prompt, if it cannot. */
function thinkingMismatch(scripted: ScriptedCase, prompt: string): string | undefined {
  const { subject, config } = scripted;
  const { format, serverArgs } = config;
  if (!format || isRequestOnly(scripted)) return undefined;
  const wanted = startsInThinking(subject, format);
  if (promptOpensThinking(format, prompt) !== wanted)
    return `The case has thinking_open: ${wanted}, but no switch makes this template's prompt end that way on this build.`;
  // A case may well be about a model that thinks although it was told not to.
  if (
    hasThinking(scripted) &&
    promptClosesThinking(format, prompt) &&
    !llamaCppTraits.parsingFacts(serverArgs, subject.request).thinkingOff
  )
    return "The output opens a think block, and this template's prompt has already closed one.";
  return undefined;
}

export async function place(
  client: LlamaClient,
  scripted: ScriptedCase,
): Promise<Placement | Unrendered | { skipped: string }> {
  const { subject, config } = scripted;
  const asked = forPuppet(subject.native ?? subject.request, subject.api);
  // Thinking is never switched off for an output that thinks: the server would then not look for it.
  const thinks =
    hasThinking(scripted) || (config.format !== undefined && startsInThinking(subject, config.format));
  let mismatch = "";
  for (const request of [asked, withThinking(asked, thinks)]) {
    const placement = await placeCues(client, request, subject.api);
    if (!placement)
      return { skipped: "The template shows none of the last messages, so the puppet cannot be cued." };
    mismatch = ("prompt" in placement && thinkingMismatch(scripted, placement.prompt)) || "";
    if (!mismatch) return placement;
  }
  return { skipped: mismatch };
}
