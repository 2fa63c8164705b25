// Hands vLLM's parsers the tokens of an output, as its own engine would, and reads their reply as a client would.
import { decodeReply } from "../../../apis/chat/reply.js";
import { errorMessage } from "../../../apis/decoder.js";
import type { Attempt } from "../../../core/observation.js";
import { jsonBody } from "../../../util/http.js";
import { type Json, type JsonObject, stringifyJson } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";
import { DERENDER_PATH, type VllmClient } from "../client.js";
import type { Rendered } from "./rendering.js";

export interface Generation extends Rendered {
  /** The ids that each step of the engine gives. */
  steps: number[][];
  finishReason: "stop" | "length";
}

export interface Derendered {
  attempt: Attempt;
  /** The bodies that were posted for it, in order. */
  sent: JsonObject[];
}

export async function derenderWhole(client: VllmClient, generation: Generation): Promise<Derendered> {
  const { request, promptIds, steps, finishReason } = generation;
  const body = {
    chat_request: request,
    prompt_token_ids: promptIds,
    generate_response: { choices: [{ index: 0, token_ids: steps.flat(), finish_reason: finishReason }] },
  };
  return { attempt: decodeReply(await client.post(DERENDER_PATH, body), request).attempt, sent: [body] };
}

/** The route gives one chunk at a time, without the frames that a serving vLLM puts round it. */
function decodeEvents(events: string[], request: JsonObject, last?: Transfer): Attempt {
  const body = Buffer.from(events.map((data) => `data: ${data}\n\n`).join(""));
  const response = { status: 200, headers: { "content-type": "text/event-stream" }, body, chunks: [] };
  return decodeReply({ ending: "complete", ...last, response }, request).attempt;
}

export async function derenderStream(client: VllmClient, generation: Generation): Promise<Derendered> {
  const { promptIds, steps, finishReason } = generation;
  const request = { ...generation.request, stream: true };
  const [events, sent]: [string[], JsonObject[]] = [[], []];
  let state: Json | undefined;
  for (const [at, ids] of steps.entries()) {
    const choice = { index: 0, token_ids: ids, finish_reason: at === steps.length - 1 ? finishReason : null };
    const body = {
      stream: true,
      chat_request: request,
      prompt_token_ids: promptIds,
      stream_state: state,
      generate_chunk: { request_id: "conform", choices: [choice] },
    };
    sent.push(body);
    const transfer = await client.post(DERENDER_PATH, body);
    const step = jsonBody(transfer);
    if (!step) {
      const message = transfer.response && errorMessage(Buffer.from(transfer.response.body).toString());
      if (message) events.push(stringifyJson({ error: { message } }));
      return { attempt: decodeEvents(events, request, transfer), sent };
    }
    events.push(stringifyJson(step.chunk));
    state = step.stream_state;
  }
  return { attempt: decodeEvents([...events, "[DONE]"], request), sent };
}
