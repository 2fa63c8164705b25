// A prompt from `/apply-template` is the one that the model saw only if the server was given the same request.
import { asArray, asObject, type JsonObject } from "../../../util/json.js";
import type { LlamaClient } from "../server/client.js";

export interface Rendering {
  prompt: string;
  /** As the server counts it for a reply. Undefined where it would not, or where the request has media. */
  tokens?: number;
}

/** An image takes many tokens of the prompt, and leaves only a marker in its text. */
export const hasMedia = ({ messages }: JsonObject): boolean =>
  asArray(messages)
    .flatMap((message) => asArray(asObject(message).content))
    .some((part) => /image|audio|video/.test(String(asObject(part).type)));

export async function countTokens(
  client: LlamaClient,
  request: JsonObject,
  prompt: string,
): Promise<number | undefined> {
  if (hasMedia(request)) return undefined;
  return (await client.tokenize(prompt, { add_special: true, model: request.model }))?.length;
}

export async function renderAndCount(
  client: LlamaClient,
  request: JsonObject,
): Promise<Rendering | undefined> {
  const prompt = await client.prompt(request);
  return prompt === undefined ? undefined : { prompt, tokens: await countTokens(client, request, prompt) };
}

/** For the rendering of our own imitation of the server's conversion, which counts only if the server agrees. */
export const confirmedPrompt = (rendering?: Rendering, promptTokens?: number): string | undefined =>
  promptTokens !== undefined && rendering?.tokens === promptTokens ? rendering.prompt : undefined;

/** Whether the server's own count shows that the model saw another prompt. */
export const isRefuted = (rendering?: Rendering, promptTokens?: number): boolean =>
  promptTokens !== undefined && rendering?.tokens !== undefined && rendering.tokens !== promptTokens;
