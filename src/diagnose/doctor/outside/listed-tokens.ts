// The raw output, from the `logprobs` of a whole chat reply. A list with gaps would accuse the parser, so doubt means none.
import type { Attempt } from "../../../core/observation.js";
import { jsonBody } from "../../../util/http.js";
import { asArray, asObject, asString, type Json } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";

/** Servers list the token that ends a turn with no text, or by its name. */
const END_OF_TURN = /^(?:|<\/s>|<(?!.*(?:tool|call)).*(?:end|eos|eot|eom).*>)$/i;
/** A vocabulary's own spelling of a space or a line break, or half a character. */
const NOT_PLAIN_TEXT = /(?<!<｜[^>]*)▁|[ĠĊ\ufffd]/;

function readBytes(entry: Json): Buffer {
  const { bytes, token } = asObject(entry);
  return Array.isArray(bytes) ? Buffer.from(bytes.map(Number)) : Buffer.from(asString(token));
}

export function readListedTokens(
  transfer: Transfer,
  { reply, completionTokens }: Attempt,
): string | undefined {
  const { logprobs } = asObject(asArray(jsonBody(transfer)?.choices)[0]);
  const listed = asArray(asObject(logprobs).content).map(readBytes);
  if (!reply || listed.length === 0 || listed.length !== completionTokens) return undefined;
  const isCut = reply.finishReason === "length";
  if (!isCut && !END_OF_TURN.test(String(listed.at(-1)))) return undefined;
  const written = isCut ? listed : listed.slice(0, -1);
  // A special token that is listed with no text may have been a marker.
  if (written.some(({ length }) => length === 0)) return undefined;
  const text = Buffer.concat(written).toString();
  const holdsCalls = reply.calls.every(({ name }) => text.includes(name));
  return holdsCalls && !NOT_PLAIN_TEXT.test(text) ? text : undefined;
}
