import type { EngineTraits } from "../../core/engine-traits.js";

const PROMPT_TEMPLATE =
  "In LM Studio, open My Models and the model's settings, and put the publisher's newest template under Prompt Template.";

export const advice: EngineTraits["advice"] = {
  "capture-raw-output": {
    kind: "investigate",
    code: "capture-raw-output",
    text: "The raw output would settle whose fault it is. lms log stream --source model --filter output shows it.",
  },
  "narrow-down": {
    kind: "build",
    code: "other-build",
    text: "Update LM Studio and its runtime. If the fault stays, report it with this exchange.",
  },
  "enable-tools": { kind: "template", code: "enable-tools", text: PROMPT_TEMPLATE },
  "replace-template": { kind: "template", code: "replace-template", text: PROMPT_TEMPLATE },
  "raise-context": {
    kind: "investigate",
    code: "raise-context",
    text: "Raise Context Length in the model's settings under My Models, or load it with lms load --context-length.",
  },
};
