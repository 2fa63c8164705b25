// Any server with OpenAI's API, of which nothing more is known.
import type { EngineTraits, ParsingFacts } from "../model/engine-traits.js";
import { asObject, asString, type JsonObject } from "../model/json.js";
import { COMMON_SIGNS, classifyBySigns } from "./errors.js";

/** The values of `reasoning_format` with which a server leaves thinking in the content. */
export const keepsThinking = (reasoningFormat: string): boolean =>
  ["none", "deepseek-legacy", "raw"].includes(reasoningFormat);

/** What the request alone says. With `args`, there are known to be no settings that say more. */
function parsingFacts(args: readonly string[] | undefined, request: JsonObject): ParsingFacts {
  const asked = asString(request.reasoning_format);
  return {
    keepsReasoningInContent: asked || args ? keepsThinking(asked) : undefined,
    thinkingOff: asObject(request.chat_template_kwargs).enable_thinking === false,
    parsesCalls: true,
    showsSpecialTokens: false,
  };
}

export const genericTraits: EngineTraits = {
  id: "generic",
  title: "The server",
  classifyError: (failure) => classifyBySigns(failure, COMMON_SIGNS),
  parsingFacts,
  advice: {},
};
