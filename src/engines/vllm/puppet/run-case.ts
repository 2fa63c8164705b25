// Runs one case on a render server.
import type { Attempt, Failure, Observation } from "../../../core/observation.js";
import { untilStopString } from "../../../core/request.js";
import type { Piece } from "../../../puppet/script.js";
import { isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { findEndToken } from "../../../replay/targets/streamed-script.js";
import type { JsonObject } from "../../../util/json.js";
import type { VllmClient } from "../client.js";
import { vllmTraits } from "../traits.js";
import { derenderStream, derenderWhole, type Generation } from "./derender.js";
import { type RenderSettings, renderCase } from "./rendering.js";

/** A render server, and what is known of it. */
export interface Renderer extends RenderSettings {
  client: VllmClient;
  /** The flags that chose its parsers, where they are known. */
  args?: string[];
  /** The ids of each step. Undefined if its tokenizer cannot say the pieces. */
  encode(pieces: readonly Piece[], endToken: string | undefined): Promise<number[][] | undefined>;
}

export interface VllmRun {
  observation: Observation;
  /** The request that was rendered. */
  request?: JsonObject;
  /** For each attempt, the bodies that were posted to derender it. */
  sent: JsonObject[][];
}

const REQUEST_ONLY = "It has no output, so only its request and its prompt were judged.";
const AS_CHAT = "vLLM got the chat request that means the same, since it derenders no other API.";

const skip = (skipped: string): VllmRun => ({ observation: { skipped }, sent: [] });

/** The first of the script's tokenizations is for the whole reply. Each of the others is streamed. */
export async function runOnRenderer(renderer: Renderer, scripted: ScriptedCase): Promise<VllmRun> {
  const { subject, output, tokenizations } = scripted;
  const { client, template, args } = renderer;
  const requestOnly = isRequestOnly(scripted) || undefined;
  const note =
    [requestOnly && REQUEST_ONLY, subject.api !== "chat" && AS_CHAT].filter(Boolean).join(" ") || undefined;
  const observed = {
    author: "script",
    parser: "server",
    engine: vllmTraits,
    serverArgs: args,
    template,
    requestOnly,
    note,
  } as const;

  const rendered = await renderCase(client, scripted, renderer);
  if ("skipped" in rendered) return skip(rendered.skipped);
  const { request } = rendered;
  if ("refused" in rendered) {
    if (subject.api !== "chat")
      return skip(`${AS_CHAT} It refused that, which says nothing of the request itself.`);
    return {
      observation: { ...observed, attempts: [{ ...rendered.refused, raw: subject.output }] },
      request,
      sent: [],
    };
  }

  const { stopString } = untilStopString(subject.output ?? "", subject.request);
  const [attempts, sent]: [Attempt[], JsonObject[][]] = [[], []];
  for (const [at, { name, pieces }] of tokenizations.slice(0, requestOnly ? 1 : undefined).entries()) {
    const steps = await renderer.encode(pieces, findEndToken(scripted));
    if (!steps?.length) return skip("The server's tokenizer cannot say this output.");
    const generation: Generation = { ...rendered, steps, finishReason: subject.cutOff ? "length" : "stop" };
    const derendered = await (at === 0 ? derenderWhole : derenderStream)(client, generation);
    // The count of tokens is that of our bytes, and says nothing of a real model's limits.
    const { promptTokens, completionTokens, ...attempt } = derendered.attempt;
    attempts.push({ ...attempt, variant: name, raw: output, stopString, prompt: rendered.prompt });
    sent.push(derendered.sent);
    if (attempt.failure?.kind === "connection") break;
  }
  return { observation: { ...observed, attempts }, request, sent };
}

export function findLostConnection({ observation }: VllmRun): Failure | undefined {
  const attempts = "attempts" in observation ? observation.attempts : [];
  return attempts.find(({ failure }) => failure?.kind === "connection")?.failure;
}
