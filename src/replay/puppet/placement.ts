// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.
import { DIALECTS } from "../../apis/dialects.js";
import { thinkingOpenOf } from "../../assert/trial.js";
import { promptOpensThinking } from "../../formats/registry.js";
import { jsonBody, type LlamaClient } from "../../llama/client.js";
import type { Transfer } from "../../model/exchange.js";
import { asString, type JsonObject } from "../../model/json.js";
import { type Api, isPrefilled } from "../../model/request.js";
import { forPuppet, turnsOf, withCues, withThinking } from "./cue.js";
import type { Part } from "./part.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "./vocabulary.js";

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
  const { toChat } = DIALECTS[api];
  // A server gives a prefill back as part of the reply, so cues must not stand in it.
  const count = turnsOf(request, api).length - (isPrefilled(toChat(request)) ? 1 : 0);
  for (let index = count - 1; index >= Math.max(0, count - 4); index--) {
    const transfer = await client.render(toChat(withCues(request, index, Vocabulary.cue(EOS_ID), api)));
    const body = jsonBody(transfer);
    if (!body) return { request, transfer };
    const prompt = asString(body.prompt);
    if (prompt.match(CUE_RANGE)?.length === 1) return { request, index, prompt };
  }
  return undefined;
}

export async function place(
  client: LlamaClient,
  { subject, setting: { format } }: Part,
): Promise<Placement | Unrendered | { skipped: string }> {
  const wanted = format && thinkingOpenOf(subject, format);
  const asked = forPuppet(subject.native ?? subject.request, subject.api);
  for (const request of [asked, withThinking(asked, wanted === true)]) {
    const placement = await placeCues(client, request, subject.api);
    if (!placement)
      return { skipped: "The template shows none of the last messages, so the puppet cannot be cued." };
    if ("transfer" in placement || !format || promptOpensThinking(format, placement.prompt) === wanted)
      return placement;
  }
  return {
    skipped: `The case has thinking_open: ${wanted}, but no switch makes this template's prompt end that way on this build.`,
  };
}
