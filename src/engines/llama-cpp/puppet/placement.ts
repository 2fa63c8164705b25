// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.

import type { Skipped } from "../../../core/observation.js";
import { type Api, isPrefilled } from "../../../core/request.js";
import { startsInThinking } from "../../../formats/subject-reading.js";
import { forPuppet, withThinking } from "../../../puppet/cue.js";
import {
  opensThinkingAsScripted,
  type Placement,
  rulesOutThinking,
  showsOneCue,
  tryCuePlaces,
} from "../../../puppet/placement.js";
import { hasThinking, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { jsonBody } from "../../../util/http.js";
import { asString, type JsonObject } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";
import { toChat } from "../chat-conversion.js";
import type { LlamaClient } from "../server/client.js";
import { llamaCppTraits } from "../traits.js";

/** The server would not render the request. That is its answer to the case. */
export interface Unrendered {
  request: JsonObject;
  transfer: Transfer;
}

async function placeCues(
  client: LlamaClient,
  request: JsonObject,
  api: Api,
): Promise<Placement | Unrendered | undefined> {
  for (const { index, cued } of tryCuePlaces(request, api, isPrefilled(toChat(api, request)))) {
    const transfer = await client.render(toChat(api, cued));
    const body = jsonBody(transfer);
    if (!body) return { request, transfer };
    const prompt = asString(body.prompt);
    if (showsOneCue(prompt)) return { request, index, prompt };
  }
  return undefined;
}

/** Why the script cannot follow this prompt, if it cannot. */
function thinkingMismatch(scripted: ScriptedCase, prompt: string): string | undefined {
  const { subject, config } = scripted;
  const { format, serverArgs } = config;
  if (format && !opensThinkingAsScripted(scripted, prompt))
    return `The case has thinking_open: ${startsInThinking(subject, format)}, but no switch makes this template's prompt end that way on this build.`;
  // A case may well be about a model that thinks although it was told not to.
  const { thinkingOff } = llamaCppTraits.parsingFacts(serverArgs, subject.request);
  if (!thinkingOff && hasThinking(scripted) && rulesOutThinking(scripted, prompt))
    return "The output opens a think block, and this template's prompt has already closed one.";
  return undefined;
}

export async function place(
  client: LlamaClient,
  scripted: ScriptedCase,
): Promise<Placement | Unrendered | Skipped> {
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
