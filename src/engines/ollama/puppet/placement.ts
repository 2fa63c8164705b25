// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt } from "../../../core/observation.js";
import { isPrefilled } from "../../../core/request.js";
import { startsInThinking } from "../../../formats/subject-reading.js";
import { promptClosesThinking, promptOpensThinking } from "../../../formats/thinking.js";
import { listTurns, withCues, withTokenLimit } from "../../../puppet/cue.js";
import { isRequestOnly, type ScriptedCase, usesThinking } from "../../../puppet/scripted-case.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "../../../puppet/vocabulary.js";
import type { HttpClient } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { renderPrompt } from "../rendering.js";
import { ollamaTraits } from "../traits.js";
import { buildRequest, withThinkingSwitch } from "./requests.js";
import type { Puppet } from "./server.js";

/** Some templates drop the last message, so a few earlier ones are tried too. */
const MESSAGES_TRIED = 4;

export interface Placement {
  request: JsonObject;
  /** The message that carries the cues. */
  index: number;
  /** As rendered with a single cue. */
  prompt: string;
}

type Placed = Placement | { refused: Attempt; path: string; plain: JsonObject } | { skipped: string };

async function placeCues(
  client: HttpClient,
  { subject }: ScriptedCase,
  request: JsonObject,
): Promise<Placed> {
  const { api } = subject;
  const { path, decodeReply } = DIALECTS[api];
  const count = listTurns(request, api).length - (isPrefilled(subject.request) ? 1 : 0);
  for (let index = count - 1; index >= Math.max(0, count - MESSAGES_TRIED); index--) {
    const prompt = await renderPrompt(client, api, withCues(request, index, Vocabulary.cue(EOS_ID), api));
    if (prompt?.match(CUE_RANGE)?.length === 1) return { request, index, prompt };
    if (prompt !== undefined) continue;
    // What failed may only be our way of asking, so the request itself gives the answer.
    const plain = withTokenLimit({ ...request, stream: false }, 1, api);
    const { attempt } = decodeReply(await client.post(path, plain), plain);
    return attempt.failure
      ? { refused: attempt, path, plain }
      : { skipped: "Ollama would not show this request's prompt." };
  }
  return { skipped: "Ollama shows none of the last messages, so the puppet cannot be cued." };
}

/** Whether a model that got this prompt could go on with the script. */
function fitsPrompt(scripted: ScriptedCase, prompt: string): boolean {
  const { subject, config } = scripted;
  const { format } = config;
  if (!format || isRequestOnly(scripted)) return true;
  if (promptOpensThinking(format, prompt) !== startsInThinking(subject, format)) return false;
  return !(usesThinking(scripted) && promptClosesThinking(format, prompt));
}

/** `showsPrompt` is false for the stand-in template, whose end says nothing. */
export async function place(
  client: HttpClient,
  { name, capabilities }: Puppet,
  scripted: ScriptedCase,
  showsPrompt: boolean,
): Promise<Placed> {
  const { subject } = scripted;
  const asked = { ...buildRequest(subject), model: name };
  const switched = (on: boolean): JsonObject => withThinkingSwitch(asked, on, subject.api);
  const { thinkingOff } = ollamaTraits.parsingFacts(undefined, subject.request);
  const forms = capabilities.includes("thinking")
    ? [thinkingOff ? switched(false) : asked, switched(usesThinking(scripted))]
    : [asked];
  for (const request of forms) {
    const placed = await placeCues(client, scripted, request);
    if (!("prompt" in placed) || !showsPrompt || fitsPrompt(scripted, placed.prompt)) return placed;
  }
  return { skipped: "With thinking on or off, Ollama's prompt does not end where this output begins." };
}
