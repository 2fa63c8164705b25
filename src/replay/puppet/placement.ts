// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.
import { thinkingOpenOf } from "../../assert/trial.js";
import { promptOpensThinking } from "../../formats/registry.js";
import { jsonBody, type LlamaClient } from "../../llama/client.js";
import type { Transfer } from "../../model/exchange.js";
import { asArray, asString, type JsonObject } from "../../model/json.js";
import { isPrefilled } from "../../model/request.js";
import { forPuppet, withCues, withThinking } from "./cue.js";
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
): Promise<Placement | Unrendered | undefined> {
  // A server gives a prefill back as part of the reply, so cues must not stand in it.
  const count = asArray(request.messages).length - (isPrefilled(request) ? 1 : 0);
  for (let index = count - 1; index >= Math.max(0, count - 4); index--) {
    const transfer = await client.render(withCues(request, index, Vocabulary.cue(EOS_ID)));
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
  const asked = forPuppet(subject.request);
  for (const request of [asked, withThinking(asked, wanted === true)]) {
    const placement = await placeCues(client, request);
    if (!placement)
      return { skipped: "The template shows none of the last messages, so the puppet cannot be cued." };
    if ("transfer" in placement || !format || promptOpensThinking(format, placement.prompt) === wanted)
      return placement;
  }
  return {
    skipped: `The case has thinking_open: ${wanted}, but no switch makes this template's prompt end that way on this build.`,
  };
}
