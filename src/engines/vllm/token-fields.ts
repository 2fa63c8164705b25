// The fields with which a request asks a serving vLLM for its prompt and its tokens, and those in which it answers.
import { bodyText } from "../../apis/body.js";
import { isEventStream, readEvents } from "../../apis/event-stream.js";
import { asObject, asString, type Json, type JsonObject, objectsIn, tryParseJson } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import type { RawOutputRequest } from "../engine.js";
import { asIds } from "./client.js";

/** Inside a JSON string the quotes would be escaped, so a model's text cannot look like this. */
const SHOWN_FIELD = /"(?:prompt_text"\s*:\s*"|token_ids"\s*:\s*\[)/;

/** Where it was not asked for, vLLM gives such a field as null. */
const nulled = (object: JsonObject, field: string): JsonObject =>
  field in object ? { ...object, [field]: null } : object;

/** vLLM sends a chunk like this only so that no token is missed, while its parser holds text back. */
function carriesOnlyTokens(choice: Json): boolean {
  const { delta, finish_reason, logprobs, token_ids } = asObject(choice);
  const isEmpty = delta !== undefined && Object.keys(asObject(delta)).length === 0;
  return isEmpty && Array.isArray(token_ids) && !finish_reason && !logprobs;
}

export const rawOutputRequest: RawOutputRequest = {
  ask(api, request) {
    // With `echo`, asking for ids changes how vLLM treats the prompt.
    if (api !== "chat" || request.echo) return undefined;
    return { ...request, return_token_ids: true, return_prompt_text: true };
  },

  hide(_api, request, message) {
    const shown = request.return_prompt_text ? message : nulled(message, "prompt_text");
    if (request.return_token_ids || !Array.isArray(message.choices)) return shown;
    const { choices } = message;
    if (choices.length > 0 && choices.every(carriesOnlyTokens)) return undefined;
    return {
      ...nulled(shown, "prompt_token_ids"),
      choices: choices.map((choice) => nulled(asObject(choice), "token_ids")),
    };
  },
};

export interface ShownTokens {
  prompt?: string;
  promptIds: number[];
  /** Those of the first choice, which is the one that is judged. */
  ids: number[];
  finishReason: string;
  /** The stop string or the id of the stop token. Null for the EOS token. */
  stopReason?: Json;
}

/** Undefined for a reply that shows neither its prompt nor its tokens. */
export function readShownTokens({ response }: Transfer): ShownTokens | undefined {
  const text = response?.status === 200 ? (bodyText(response) ?? "") : "";
  if (!response || !SHOWN_FIELD.test(text)) return undefined;
  const bodies = isEventStream(response.headers) ? readEvents(text).map(({ data }) => data) : [text];
  const messages = bodies.map((body) => asObject(tryParseJson(body)));
  const choices = messages.flatMap((message) => objectsIn(message.choices)).filter(({ index }) => !index);
  const last = choices.findLast(({ finish_reason }) => finish_reason);
  const [first = {}] = messages;
  return {
    prompt: asString(first.prompt_text) || undefined,
    promptIds: asIds(first.prompt_token_ids),
    ids: choices.flatMap(({ token_ids }) => asIds(token_ids)),
    finishReason: asString(last?.finish_reason),
    stopReason: last?.stop_reason,
  };
}
