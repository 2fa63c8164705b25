// Most of what LiteLLM passes on can be cured only on the server behind it.

import type { EngineTraits } from "../../core/engine-traits.js";
import { investigate, tryOtherBuild } from "../../core/fault.js";

const BEHIND = "the address of the server behind LiteLLM";

export const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    `LiteLLM hides the raw output, which would settle whose fault it is. Give conform record --upstream ${BEHIND}.`,
  ),
  "narrow-down": tryOtherBuild(
    `To tell LiteLLM's faults from its server's, run conform doctor with ${BEHIND}.`,
  ),
  "enable-tools": investigate(
    "enable-tools",
    `Switch tool calling on in the server itself. To see how, run conform doctor with ${BEHIND}.`,
  ),
  "raise-context": investigate(
    "raise-context",
    "Give the server behind LiteLLM a larger context. For Ollama, num_ctx in the model's litellm_params does that too.",
  ),
};
