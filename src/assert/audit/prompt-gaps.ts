// All that a prompt lacks of a request. The rule reports these, and the view of layers marks the same ones.
import type { PastMessage } from "../../core/history.js";
import type { Tool } from "../../core/request.js";
import { alphanumeric } from "../../util/text.js";
import { missingDefinitions } from "./definitions.js";
import type { Gap } from "./gap.js";
import { missingInstructions } from "./instructions.js";
import { listsRunTogether } from "./lists.js";
import { missingTurns } from "./past-turns.js";

/** `ofFormat` are the gaps that only the model's format shows. They are told after those of the definitions. */
export function listPromptGaps(
  tools: Tool[],
  history: PastMessage[],
  prompt: string,
  ofFormat: Gap[] = [],
): Gap[] {
  const normalizedPrompt = alphanumeric(prompt);
  return [
    ...missingDefinitions(tools, history, prompt, normalizedPrompt),
    ...ofFormat,
    ...missingInstructions(history, normalizedPrompt),
    ...missingTurns(history, prompt, normalizedPrompt),
    ...listsRunTogether(history, prompt),
  ];
}
