// What the rules may know of llama.cpp's llama-server.

import type { EngineTraits, ParsingFacts } from "../../core/engine-traits.js";
import { changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";
import type { JsonObject } from "../../util/json.js";
import { genericTraits, keepsThinking } from "../generic.js";
import { findLosses, toChat } from "./chat-conversion.js";
import { classifyError } from "./errors.js";
import { llamaFlags } from "./flags.js";
import { KNOWN_FAULTS } from "./known-faults.js";
import { rateKeyword } from "./schema-keywords.js";

/** Builds that do not know a template make the model answer in this JSON of their own. */
const IMPOSED_FORMAT = /^\s*\{\s*"(?:tool_calls?|response)"\s*:/;

function parsingFacts(known: readonly string[] | undefined, request: JsonObject): ParsingFacts {
  const asked = genericTraits.parsingFacts(undefined, request);
  const args = known ?? [];
  const byFlag = known && keepsThinking(llamaFlags.value(args, "--reasoning-format") ?? "");
  return {
    keepsReasoningInContent: asked.keepsReasoningInContent ?? byFlag,
    thinkingOff:
      asked.thinkingOff ||
      llamaFlags.value(args, "--reasoning") === "off" ||
      llamaFlags.value(args, "--reasoning-budget") === "0",
    parsesCalls: !llamaFlags.has(args, "--skip-chat-parsing"),
    showsSpecialTokens: llamaFlags.has(args, "--special"),
  };
}

const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. Record with conform record -- llama-server ARGS, or add --server-log FILE.",
  ),
  "narrow-down": tryOtherBuild(
    "conform minimize shrinks this failure, and conform bisect finds the first build that has it.",
  ),
  "enable-tools": {
    kind: "server-flag",
    code: "enable-tools",
    args: ["--jinja"],
    text: "Start the server with --jinja.",
  },
  "keep-reasoning-in-content": {
    kind: "server-flag",
    code: "keep-reasoning-in-content",
    args: ["--reasoning-format", "none"],
    text: "Starting the server with --reasoning-format none may recover it.",
  },
  "parse-reasoning": {
    kind: "server-flag",
    code: "parse-reasoning",
    args: ["--reasoning-format", "deepseek"],
    text: "Check that the server does not run with --reasoning-format none, which asks for this.",
  },
  "replace-template": changeTemplate(
    "replace-template",
    "Give the server a template that renders it, with --chat-template-file.",
  ),
  "raise-server-limit": {
    kind: "server-flag",
    code: "raise-server-limit",
    args: ["--n-predict", "-1"],
    text: "The model stopped early, or the server's --n-predict cut it short, which this API does not report. Check that flag.",
  },
  "raise-context": {
    kind: "server-flag",
    code: "raise-context",
    args: ["--ctx-size", "0"],
    text: "Raise the server's --ctx-size, which its slots may have to share. 0 takes the model's own size.",
  },
  "show-conversion": investigate(
    "show-conversion",
    'Its verbose log shows what yours does, after "converted request".',
  ),
};

export const llamaCppTraits: EngineTraits = {
  id: "llama.cpp",
  title: "llama-server",
  classifyError,
  parsingFacts,
  advice,
  knownFaults: KNOWN_FAULTS,
  conversion: { knownOf: "build 9222", toChat, losses: findLosses },
  rateKeyword,
  imposedFormat: (output) => IMPOSED_FORMAT.test(output),
};
