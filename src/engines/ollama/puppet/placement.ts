// Finds a form of the request whose prompt shows the cues, and ends in the thinking state of the script.
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt, Skipped } from "../../../core/observation.js";
import { isPrefilled } from "../../../core/request.js";
import { withTokenLimit } from "../../../puppet/cue.js";
import {
  opensThinkingAsScripted,
  type Placement,
  rulesOutThinking,
  showsOneCue,
  tryCuePlaces,
} from "../../../puppet/placement.js";
import { type ScriptedCase, usesThinking } from "../../../puppet/scripted-case.js";
import type { HttpClient } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { renderPrompt } from "../rendering.js";
import { ollamaTraits } from "../traits.js";
import { buildRequest, withThinkingSwitch } from "./requests.js";
import type { Puppet } from "./server.js";

type Placed = Placement | { refused: Attempt; path: string; plain: JsonObject } | Skipped;

async function placeCues(
  client: HttpClient,
  { subject }: ScriptedCase,
  request: JsonObject,
): Promise<Placed> {
  const { api } = subject;
  const { path, decodeReply } = DIALECTS[api];
  for (const { index, cued } of tryCuePlaces(request, api, isPrefilled(subject.request))) {
    const prompt = await renderPrompt(client, api, cued);
    if (prompt !== undefined && showsOneCue(prompt)) return { request, index, prompt };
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
const fitsPrompt = (scripted: ScriptedCase, prompt: string): boolean =>
  opensThinkingAsScripted(scripted, prompt) &&
  !(usesThinking(scripted) && rulesOutThinking(scripted, prompt));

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
