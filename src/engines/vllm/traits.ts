// What the rules may know of vLLM.

import type { EngineTraits, ServerError } from "../../core/engine-traits.js";
import { changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";
import type { Failure } from "../../core/observation.js";
import { COMMON_SIGNS, classifyBySigns, type ErrorSigns, unwrapping, withoutQuotation } from "../errors.js";
import { parsingFacts } from "../parser-flags.js";
import { KNOWN_FAULTS } from "./known-faults.js";

const NEEDS_PARSER = /requires (?:--enable-auto-tool-choice and )?--tool-call-parser/;

const OWN_SIGNS: ErrorSigns = [
  ["tools-disabled", NEEDS_PARSER],
  // Its Jinja sandbox lets no template change a list.
  ["template-fault", /^access to attribute .* is unsafe/],
  ["unreadable-request", /^\d+ validation errors?\b/],
];

const PROMPT_TOKENS = /prompt contains (\d+) input tokens/;

/** The first words of this error are a quotation of the request, so all of it is looked at. */
const lacksParser = (message: string): boolean =>
  /^(?:"auto" tool choice|tool_choice=)/.test(message) && NEEDS_PARSER.test(message);

export const isOwnError = (message: string): boolean =>
  lacksParser(message) || NEEDS_PARSER.test(withoutQuotation(message));

function classifyError(failure: Failure): ServerError {
  const { message } = failure;
  if (lacksParser(message)) return { kind: "tools-disabled", ownFault: false, gist: message, gistOffset: 0 };
  const error = classifyBySigns(failure, [...OWN_SIGNS, ...COMMON_SIGNS]);
  const promptTokens = error.kind === "context-size" && PROMPT_TOKENS.exec(message)?.[1];
  return promptTokens ? { ...error, sizes: { ...error.sizes, promptTokens: Number(promptTokens) } } : error;
}

const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. Record with conform record --ask-raw.",
  ),
  "narrow-down": tryOtherBuild(
    "With --vllm, conform minimize shrinks this failure, and conform bisect finds the first version that has it.",
  ),
  "enable-tools": {
    kind: "server-flag",
    code: "enable-tools",
    args: ["--enable-auto-tool-choice"],
    text: "Start vLLM with --enable-auto-tool-choice, and with the --tool-call-parser for your model.",
  },
  "parse-reasoning": investigate(
    "parse-reasoning",
    "Check that vLLM runs with the --reasoning-parser for your model.",
  ),
  "replace-template": changeTemplate(
    "replace-template",
    "Give vLLM a template that renders it, with --chat-template.",
  ),
  "raise-context": {
    kind: "server-flag",
    code: "raise-context",
    args: ["--max-model-len", "auto"],
    text: "Raise vLLM's --max-model-len. With auto, it takes as much as fits in memory.",
  },
};

export const vllmTraits: EngineTraits = {
  id: "vllm",
  title: "vLLM",
  classifyError: unwrapping(classifyError),
  parsingFacts,
  advice,
  knownFaults: KNOWN_FAULTS,
};
