// Any server with OpenAI's API, of which nothing more is known.

import type { EngineTraits, ParsingFacts } from "../core/engine-traits.js";
import type { SideEvidence } from "../core/exchange.js";
import { asObject, asString, type JsonObject } from "../util/json.js";
import type { Coverage, Engine, Lifetime } from "./engine.js";
import { COMMON_SIGNS, classifyBySigns, unwrapping } from "./errors.js";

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
  classifyError: unwrapping((failure) => classifyBySigns(failure, COMMON_SIGNS)),
  parsingFacts,
  advice: {},
};

const NOT_SHOWN = "conform knows no way to get it from this server";

export const genericEvidence: SideEvidence = { engine: genericTraits.id, rawMissing: NOT_SHOWN };

export const genericCoverage: Coverage = {
  text: "Captures requests and replies. Raw output, prompt and template: NO (conform knows no way to get them from this server. If it is a gateway, give --upstream the address of the server behind it).",
  complete: false,
};

/** For a server that the user has started. Its end goes unnoticed, and it outlives the recording. */
export const unwatchedLifetime = (): Lifetime => ({
  died: new Promise(() => {}),
  isDead: () => false,
  close: async () => {},
});

/** It is never asked anything beyond the client's own requests. */
export const genericEngine: Engine<never> = {
  traits: genericTraits,
  detect: async () => true,
  recognises: () => true,
  wroteError: () => false,
  describe: () => ({ name: genericTraits.id }),
  explainMissingOutput: () => NOT_SHOWN,
  connect: async (url) => ({
    url,
    coverage: genericCoverage,
    openEvidence: () => () => ({ finish: async () => genericEvidence }),
    ...unwatchedLifetime(),
  }),
};

/** An engine needs only its traits. No server is taken for it unless it says how to tell. */
export const defineEngine = <Option extends string = never>(
  parts: Pick<Engine, "traits"> & Partial<Engine<Option>>,
): Engine<Option> => ({
  ...genericEngine,
  detect: async () => false,
  recognises: () => false,
  describe: () => ({ name: parts.traits.id }),
  ...parts,
});
