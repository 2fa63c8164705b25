// The raw output, from a reply that lists its tokens. A list with gaps would accuse the parser, so it is refused.
import { DIALECTS } from "../../../apis/dialects.js";
import type { SideEvidence } from "../../../core/exchange.js";
import type { Api } from "../../../core/request.js";
import type { Transfer } from "../../../util/wire.js";
import { BROKEN_BYTE, listMessages, listTokens } from "../logprobs.js";
import { restoreCharacters } from "./split-characters.js";

/** Newer versions list the tokens of a split character as one. */
function countMostJoined(tokens: string[]): number {
  const whole = tokens.join("").replaceAll(BROKEN_BYTE, "");
  return Buffer.byteLength(whole) - [...whole].length;
}

/** Undefined if the reply lists no token. `hasParser` says that the model is known to have a built-in parser. */
export function readListedOutput(
  api: Api,
  transfer: Transfer,
  hasParser = false,
): Pick<SideEvidence, "raw" | "rawMissing"> | undefined {
  const tokens = listTokens(listMessages(transfer));
  if (tokens.length === 0) return undefined;
  const { reply, completionTokens } = DIALECTS[api].decodeReply(transfer, {}).attempt;
  if (!reply?.finishReason)
    return { rawMissing: "Ollama does not list all tokens of a reply that breaks off" };
  if (completionTokens === undefined)
    return { rawMissing: "the reply does not count its tokens, so their list may have gaps" };
  const endToken = reply.finishReason === "length" ? 0 : 1;
  const mayLackTags = reply.reasoning !== "" && !hasParser;
  const unlisted = completionTokens - tokens.length;
  if (unlisted < 0 || unlisted > endToken + (mayLackTags ? 0 : countMostJoined(tokens)))
    return {
      rawMissing: `Ollama listed ${tokens.length} tokens of ${completionTokens}, as it does after a stop string or a template's thinking tags`,
    };
  const text = restoreCharacters(tokens.join(""), reply);
  if (text === undefined)
    return {
      rawMissing: "Ollama lists a character in broken bytes, and the reply does not show which it was",
    };
  return { raw: { text, source: "logprobs" } };
}
