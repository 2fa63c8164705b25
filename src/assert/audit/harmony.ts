// Harmony keeps the caller's instructions and functions apart from the system message.
import type { PastMessage } from "../../core/history.js";
import type { Tool } from "../../core/request.js";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { isInstruction } from "../continuation.js";
import { GAPS, type Gap, gapIn } from "./gap.js";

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
  const isElsewhere = (text: string): boolean =>
    !developer.includes(text) && alphanumeric(prompt).includes(text);
  const instructions = history.filter(isInstruction).filter(({ text }) => isElsewhere(alphanumeric(text)));
  const functions = tools.filter(
    ({ name }) => prompt.includes(name) && !builtIn.includes(name) && !developer.includes(alphanumeric(name)),
  );
  const lackedBuiltIn = builtIn.filter((name) => !system.includes(name));
  return [
    ...instructions.map(({ role, path, text }) => gapIn(path, GAPS.instructionsMisplaced({ role }), text)),
    ...functions.map(({ name }) => gapIn("tools", GAPS.functionMisplaced({ name }), name)),
    ...lackedBuiltIn.map((name) => gapIn("chat_template_kwargs", GAPS.builtInMisplaced({ name }), name)),
  ];
}
