// A server that runs with LLAMA_SERVER_SLOTS_DEBUG=1 shows the last output of each slot, until its next request.

import type { Attempt } from "../../../core/observation.js";
import { asArray, asObject, asString, type JsonObject, tryParseJson } from "../../../util/json.js";
import type { LlamaClient } from "../server/client.js";
import { finishedLength, holdsReply } from "./match.js";

export interface Slot {
  busy: boolean;
  decoded: unknown;
  /** Undefined unless the server shows outputs. */
  generated?: string;
}

function readSlot({ is_processing, next_token, generated }: JsonObject): Slot {
  return {
    busy: is_processing === true,
    decoded: asObject([next_token].flat()[0]).n_decoded,
    generated: typeof generated === "string" ? generated : undefined,
  };
}

export async function fetchSlots(client: LlamaClient, model: string): Promise<Slot[]> {
  const query = model ? `&model=${encodeURIComponent(model)}` : "";
  const { response } = await client.get(`/slots?autoload=false${query}`);
  return asArray(tryParseJson(new TextDecoder().decode(response?.body)))
    .map(asObject)
    .map(readSlot);
}

/** The raw output of a finished reply, if a slot still holds all of it. */
export async function outputInSlots(
  client: LlamaClient,
  model: string,
  slots: Slot[],
  attempt: Attempt,
): Promise<string | undefined> {
  const length = finishedLength(attempt);
  if (length === undefined) return undefined;
  const outputs = slots
    .filter(({ busy, decoded }) => !busy && decoded === length)
    .map(({ generated }) => asString(generated))
    .filter((output) => output !== "" && holdsReply(output, attempt));
  const [output] = outputs;
  if (output === undefined || new Set(outputs).size > 1) return undefined;
  // A slot leaves out the special tokens that the server does not preserve, which only the count shows.
  const tokens = await client.tokenize(output, { model: model || undefined });
  const endOfTurn = attempt.reply?.finishReason === "length" ? 0 : 1;
  return tokens?.length === length - endOfTurn ? output : undefined;
}
