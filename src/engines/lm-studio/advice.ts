import type { EngineTraits } from "../../core/engine-traits.js";
import { changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";

const PROMPT_TEMPLATE =
  "In LM Studio, open My Models and the model's settings, and put the publisher's newest template under Prompt Template.";

export const advice: EngineTraits["advice"] = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. lms log stream --source model --filter output shows it.",
  ),
  "narrow-down": tryOtherBuild(
    "Update LM Studio and its runtime. If the fault stays, report it with this exchange.",
  ),
  "enable-tools": changeTemplate("enable-tools", PROMPT_TEMPLATE),
  "replace-template": changeTemplate("replace-template", PROMPT_TEMPLATE),
  "raise-context": investigate(
    "raise-context",
    "Raise Context Length in the model's settings under My Models, or load it with lms load --context-length.",
  ),
};
