// Values are compared, validated and printed by recursion, so their depth has a limit.
import { unlessItThrows } from "../util/errors.js";
import { type Json, tryParseAsWritten, tryParseJson } from "../util/json.js";
import { endOfString } from "../util/json-spelling.js";
import type { Attempt } from "./observation.js";

export const MAX_NESTING = 200;
export const TOO_DEEP = `It is not judged, since it holds JSON that is nested over ${MAX_NESTING} levels deep.`;

/** The native parser alone does not recurse. */
const isJson = (text: string): boolean => unlessItThrows(() => JSON.parse(text)) !== undefined;

/** Whether the text is JSON that is past the limit. A run of brackets that never close is only broken JSON. */
export function nestsTooDeep(text: string): boolean {
  if (text.length <= 2 * MAX_NESTING) return false;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_NESTING) return isJson(text);
  }
  return false;
}

export const repliedTooDeep = ({ tooDeep, reply }: Attempt): boolean =>
  tooDeep === true || (reply?.calls.some((call) => nestsTooDeep(call.arguments)) ?? false);

/** Undefined for a text that is no JSON, or is nested too deeply. */
export const parseWithinLimit = (text: string): Json | undefined =>
  nestsTooDeep(text) ? undefined : tryParseJson(text);

/** The same, for JSON that is changed and passed on. */
export const parseAsWrittenWithinLimit = (text: string): Json | undefined =>
  nestsTooDeep(text) ? undefined : tryParseAsWritten(text);
