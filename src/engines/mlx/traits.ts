// What the rules may know of mlx_lm.server. None of it holds for oMLX or LM Studio, which have parsers of their own.

import type { EngineTraits } from "../../core/engine-traits.js";
import { changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";
import { genericTraits } from "../generic.js";
import { classifyError } from "./errors.js";
import { KNOWN_FAULTS } from "./known-faults.js";

/** The tokens after which it ends a reply, unless the request or `--max-tokens` says otherwise. */
const DEFAULT_TOKEN_LIMIT = 512;

export const RAISE_TOKEN_LIMIT = `mlx_lm.server ends a reply after ${DEFAULT_TOKEN_LIMIT} tokens unless the request sets a limit. Start it with --max-tokens 32768.`;

export const ONLY_IN_LOG =
  "mlx_lm.server shows it only in its log. Let conform start it: conform record -- mlx_lm.server --model MODEL";

const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. mlx_lm.server tells only its log if it has dropped a call, or has no parser for the model. To capture all of that, run: conform record -- mlx_lm.server --model MODEL",
  ),
  "narrow-down": tryOtherBuild(
    "With --mlx, conform minimize shrinks this failure, and conform bisect finds the first version that has it.",
  ),
  "enable-tools": investigate(
    "enable-tools",
    "mlx-lm has found no parser for this model's calls, and leaves them in the text. Upgrade mlx-lm, name a parser as tool_parser_type in the model's tokenizer_config.json, or use another model.",
  ),
  "replace-template": changeTemplate(
    "replace-template",
    "Give mlx_lm.server a template that renders it. Its --chat-template takes the template's text, and not the name of a file.",
  ),
  "raise-server-limit": {
    kind: "server-flag",
    code: "raise-server-limit",
    args: ["--max-tokens", "32768"],
    text: RAISE_TOKEN_LIMIT,
  },
};

export const mlxTraits: EngineTraits = {
  id: "mlx-lm",
  title: "mlx_lm.server",
  classifyError,
  // No setting and no field of a request makes it leave thinking in the content.
  parsingFacts: (_args, request) => ({
    ...genericTraits.parsingFacts(undefined, request),
    keepsReasoningInContent: false,
  }),
  advice,
  knownFaults: KNOWN_FAULTS,
  hasLowTokenLimit: true,
  servesOnlyChat: true,
};
