// Where in a request the cues can stand, and whether a script can follow the prompt that it gives.
import type { Api } from "../core/request.js";
import { startsInThinking } from "../formats/subject-reading.js";
import { promptClosesThinking, promptOpensThinking } from "../formats/thinking.js";
import type { JsonObject } from "../util/json.js";
import { listTurns, withCues } from "./cue.js";
import { isRequestOnly, type ScriptedCase } from "./scripted-case.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "./vocabulary.js";

/** Some templates drop the last message, so a few earlier ones are tried too. */
const MESSAGES_TRIED = 4;

export interface Placement {
  request: JsonObject;
  /** The message that carries the cues. */
  index: number;
  /** As rendered with a single cue. */
  prompt: string;
}

/** The request with a single cue in each place to try. A server gives a prefill back in its reply, so that is no place. */
export function* tryCuePlaces(request: JsonObject, api: Api, endsInPrefill: boolean) {
  const count = listTurns(request, api).length - (endsInPrefill ? 1 : 0);
  for (let index = count - 1; index >= Math.max(0, count - MESSAGES_TRIED); index--)
    yield { index, cued: withCues(request, index, Vocabulary.cue(EOS_ID), api) };
}

export const showsOneCue = (prompt: string): boolean => prompt.match(CUE_RANGE)?.length === 1;

/** Whether the prompt ends inside a think block just if the output begins in one. A plain answer fits any prompt. */
export function opensThinkingAsScripted(scripted: ScriptedCase, prompt: string): boolean {
  const { format } = scripted.config;
  if (!format || isRequestOnly(scripted)) return true;
  return promptOpensThinking(format, prompt) === startsInThinking(scripted.subject, format);
}

/** Whether the prompt has closed a think block, so that no thinking of the case's output belongs after it. */
export function rulesOutThinking(scripted: ScriptedCase, prompt: string): boolean {
  const { format } = scripted.config;
  return format !== undefined && !isRequestOnly(scripted) && promptClosesThinking(format, prompt);
}
