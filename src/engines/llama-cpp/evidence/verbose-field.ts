import type { RawOutput } from "../../../core/exchange.js";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../../util/json.js";

export interface Verbose {
  prompt?: string;
  raw?: RawOutput;
  /** The last of `raw.tokens` is the end-of-turn token. */
  endedByEos: boolean;
}

/** Reads the `__verbose` member that a server run with `--verbose` adds to its replies. */
export function readVerbose(envelope: JsonObject, streamed: boolean): Verbose {
  const { prompt, content, tokens, stop_type, stopping_word } = asObject(envelope.__verbose);
  const ids = asArray(tokens).map(asNumber);
  // In a stream, `content` is there but always empty.
  const known = !streamed && typeof content === "string";
  const endedByEos = stop_type === "eos";
  const ending = { stop: asString(stopping_word) || undefined, eos: endedByEos || undefined };
  return {
    prompt: typeof prompt === "string" ? prompt : undefined,
    raw: known
      ? { text: content, source: "verbose", tokens: ids.length > 0 ? ids : undefined, ...ending }
      : undefined,
    endedByEos,
  };
}
