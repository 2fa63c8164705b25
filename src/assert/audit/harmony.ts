// Harmony keeps the caller's instructions and functions apart from the system message.
import type { PastMessage } from "../../core/history.js";
import type { Tool } from "../../core/request.js";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { GAPS, type Gap } from "./gap.js";

function messagesOf(role: string, prompt: string): string {
  return prompt
    .split("<|start|>")
    .filter((message) => message.startsWith(`${role}<|message|>`))
    .join("");
}

export function misplacedInHarmony(
  request: JsonObject,
  history: PastMessage[],
  tools: Tool[],
  prompt: string,
): Gap[] {
  const developer = alphanumeric(messagesOf("developer", prompt));
  const system = messagesOf("system", prompt);
  const builtIn = asArray(asObject(request.chat_template_kwargs).builtin_tools).map(asString);
  // One that is nowhere in the prompt is missing, not misplaced.
  const instructions = history.filter(
    ({ role, text }) =>
      ["system", "developer"].includes(role) &&
      !developer.includes(alphanumeric(text)) &&
      alphanumeric(prompt).includes(alphanumeric(text)),
  );
  const functions = tools.filter(
    ({ name }) => prompt.includes(name) && !builtIn.includes(name) && !developer.includes(alphanumeric(name)),
  );
  return [
    ...instructions.map(({ role, path, text }) => ({
      grave: true,
      fault: GAPS.instructionsMisplaced({ role }),
      in: `request.${path}`,
      text,
    })),
    ...functions.map(({ name }) => ({
      grave: true,
      fault: GAPS.functionMisplaced({ name }),
      in: "request.tools",
      text: name,
    })),
    ...builtIn
      .filter((name) => !system.includes(name))
      .map((name) => ({
        grave: true,
        fault: GAPS.builtInMisplaced({ name }),
        in: "request.chat_template_kwargs",
        text: name,
      })),
  ];
}
