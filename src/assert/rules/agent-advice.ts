// Advice in the terms of the agent that sent the request.
import type { Client } from "../../core/clients.js";
import type { Advice } from "../../core/fault.js";
import type { RuleContext } from "../rule-context.js";
import { changeClient } from "./advice.js";

const CONTEXT_SETTINGS: Record<Client, string> = {
  "claude-code": "the variable CLAUDE_CODE_MAX_CONTEXT_TOKENS",
  codex: "model_context_window in config.toml",
  opencode: "the model's limit.context in opencode.json",
  pi: "the model's contextWindow in models.json",
  "qwen-code": "generationConfig.contextWindowSize in settings.json",
  hermes: "model.context_length in config.yaml",
  cline: "the context window in the provider's settings",
};

export function tellClientOfContext({ subject: { client } }: RuleContext): Advice {
  const setting = client ? ` Its setting is ${CONTEXT_SETTINGS[client]}.` : "";
  return changeClient(
    "set-context-window",
    `Or give the client the server's real context size, so that it shortens the history in time.${setting}`,
  );
}
