// The replies of OpenAI's chat completions, whole and streamed.

import type { Reply } from "../../core/reply.js";
import { asArray, asNumber, asObject, type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { type Decoded, decodeWith } from "../decoder.js";
import { Assembler } from "./assembler.js";

/** The reply in an assistant message, or in the deltas of one. */
export function assembleDeltas(message: Json | undefined, deltas: Json[]): Reply {
  const assembler = new Assembler();
  for (const choice of message ? [{ message }] : deltas.map((delta) => ({ delta })))
    assembler.readEvent({ choices: [choice] });
  return assembler.reply;
}

/** The most that OpenAI's API lets a request ask for. */
const MAX_CHOICES = 128;

export function decodeReply(transfer: Transfer, request: JsonObject): Decoded {
  const first = new Assembler();
  const decoded = decodeWith(first, transfer, request);
  // Some gateways number the parts of one answer as choices, so only those that were asked for count.
  const asked = Math.min(asNumber(request.n ?? 1), MAX_CHOICES);
  const others = [...first.choices].filter((index) => Number.isInteger(index) && index > 0 && index < asked);
  const unreadChoices = [...first.choices].filter((index) => index !== 0).length - others.length;
  if (decoded.attempt.failure) return decoded;
  const otherChoices = others.map((index) => ({
    ...decodeWith(new Assembler(index), transfer, request).attempt,
    variant: `choice ${index + 1}`,
    laterChoice: true,
  }));
  return { ...decoded, otherChoices, unreadChoices };
}

/** The event stream that a server would have sent in place of this whole reply. */
export function encodeStream(completion: JsonObject, request: JsonObject): string {
  const { choices, usage, timings, __verbose, ...shared } = completion;
  const chunk = (members: JsonObject): JsonObject => ({
    ...shared,
    object: "chat.completion.chunk",
    ...members,
  });
  const chunks = asArray(choices).flatMap((item) => {
    const { index = 0, message, finish_reason, logprobs } = asObject(item);
    const { tool_calls, ...text } = asObject(message);
    const calls = asArray(tool_calls).map((call, place) => ({
      tool_calls: [{ index: place, ...asObject(call) }],
    }));
    return [
      chunk({ choices: [{ index, delta: text, logprobs, finish_reason: null }] }),
      ...calls.map((delta) => chunk({ choices: [{ index, delta, finish_reason: null }] })),
      chunk({ choices: [{ index, delta: {}, finish_reason }], timings }),
    ];
  });
  if (asObject(request.stream_options).include_usage) chunks.push(chunk({ choices: [], usage }));
  return [...chunks.map((data) => stringifyJson(data)), "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}
