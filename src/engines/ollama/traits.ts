// What the rules may know of Ollama.

import type { EngineTraits, ParsingFacts } from "../../core/engine-traits.js";
import { changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";
import { asObject, type JsonObject } from "../../util/json.js";
import { classifyError } from "./errors.js";
import { KNOWN_FAULTS } from "./known-faults.js";

/** It has no flags for parsing. Whether it separates thinking depends on the model's parser or template. */
function parsingFacts(_args: unknown, request: JsonObject): ParsingFacts {
  const effort = asObject(request.reasoning).effort ?? request.reasoning_effort;
  return {
    keepsReasoningInContent: false,
    thinkingOff: effort === "none" || asObject(request.chat_template_kwargs).enable_thinking === false,
    parsesCalls: true,
    showsSpecialTokens: false,
  };
}

const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. Record with conform record -- ollama serve. A model without a built-in parser also needs --ask-raw.",
  ),
  "narrow-down": tryOtherBuild(
    "conform minimize shrinks this failure, and conform bisect finds the first version that has it. Give them --ollama BIN.",
  ),
  "enable-tools": changeTemplate(
    "enable-tools",
    "Use a model for which ollama show lists tools, or give this one a RENDERER and a PARSER, or a TEMPLATE with .Tools, in a Modelfile.",
  ),
  "parse-reasoning": changeTemplate(
    "parse-reasoning",
    "Check that ollama show lists thinking for this model, and that the request does not switch it off.",
  ),
  "replace-template": changeTemplate(
    "replace-template",
    "Give the model a TEMPLATE or a RENDERER that renders it, in a Modelfile.",
  ),
  "raise-server-limit": investigate(
    "raise-server-limit",
    "The model stopped early, or its num_predict cut it short, which this API does not report. Check ollama show --parameters.",
  ),
  "raise-context": {
    kind: "server-flag",
    code: "raise-context",
    params: { variable: "OLLAMA_CONTEXT_LENGTH" },
    text: "Ollama's default context can be as small as 4096 tokens. Start it with OLLAMA_CONTEXT_LENGTH=65536, or raise num_ctx if the model or the request sets it.",
  },
};

export const ollamaTraits: EngineTraits = {
  id: "ollama",
  title: "Ollama",
  classifyError,
  parsingFacts,
  advice,
  knownFaults: KNOWN_FAULTS,
  reasoningField: "reasoning",
  dropsOldestMessages: true,
  stopsAtParseError: true,
};
