// Finds the tools and messages of a request in its rendered prompt. The audit says which tools are missing.
import { missingDefinitions } from "../../../assert/audit/definitions.js";
import { missingInstructions } from "../../../assert/audit/instructions.js";
import { type PastMessage, readHistory } from "../../../core/history.js";
import { declaredTools, type Tool } from "../../../core/request.js";
import { type JsonObject, tryParseJson } from "../../../util/json.js";
import { alphanumeric } from "../../../util/text.js";
import { listLeaves, textOf } from "./leaves.js";
import { PromptSearch } from "./prompt-search.js";
import type { Range } from "./rewritten.js";
import { takeDescribedTools, takeNamedTools } from "./tool-definitions.js";

export interface PromptLocation {
  /** Such as `tools[0]` or `messages[2]`. */
  path: string;
  kind: "tool" | "message";
  /** A role, or `tool`, `call` or `reasoning`. */
  label: string;
  text: string;
  range?: Range;
  /** Only its start or its end was found, or a tool's name without its description. */
  partly?: boolean;
  /** The prompt lacks it. A part may have no `range` and still be there, in a form that the audit accepts. */
  missing?: boolean;
}

const EDGE = 40;
/** Shorter instructions could be a part of a tool's definition. */
const SHORTEST_SURE_TEXT = 20;

const isInstruction = (role: string): boolean => role === "system" || role === "developer";

/** Instructions often list the tools with their descriptions, so they are taken before the definitions are searched for. */
function takeInstructions(
  prompt: PromptSearch | undefined,
  history: PastMessage[],
): Map<string, Range | undefined> {
  const sure = history.filter(({ role, text }) => isInstruction(role) && text.length >= SHORTEST_SURE_TEXT);
  return new Map(sure.map(({ path, text }) => [path, prompt?.take(prompt.find(text))]));
}

function locateMessages(
  prompt: PromptSearch | undefined,
  history: PastMessage[],
  instructions: Map<string, Range | undefined>,
): PromptLocation[] {
  const promptLocations: PromptLocation[] = [];
  let [cursor, turnStart] = [0, 0];
  const land = (
    path: string,
    label: string,
    text: string,
    find: (from: number) => Range | undefined,
  ): void => {
    // Some templates sort a turn's results, or move the system message.
    const whole =
      instructions.get(path) ??
      find(cursor) ??
      find(turnStart) ??
      (isInstruction(label) ? find(0) : undefined);
    const long = !whole && text.length > 2 * EDGE;
    const part = long
      ? (prompt?.find(text.slice(0, EDGE), cursor) ?? prompt?.find(text.slice(-EDGE), cursor))
      : undefined;
    const range = whole ?? part;
    if (range && !isInstruction(label)) cursor = Math.max(cursor, range[1]);
    if (label !== "result") turnStart = cursor;
    promptLocations.push({ path, kind: "message", label, text, range, partly: part && true });
  };
  for (const { path, role, text, reasoning, calls } of history) {
    if (reasoning.trim()) land(path, "reasoning", reasoning, (from) => prompt?.find(reasoning, from));
    if (text.trim()) land(path, role === "tool" ? "result" : role, text, (from) => prompt?.find(text, from));
    for (const call of calls) {
      const values = listLeaves(tryParseJson(call.arguments) ?? "").flatMap(({ keys, value }) => [
        ...keys,
        textOf(value),
      ]);
      land(path, "call", `${call.name} ${call.arguments}`, (from) => {
        const named = prompt?.find(call.name, from);
        return named && prompt?.grow(named, values);
      });
    }
  }
  return promptLocations;
}

/** The paths of the tools and instructions that the audit does not find. */
function listAuditedLacks(tools: Tool[], history: PastMessage[], prompt: string): Set<string> {
  const letters = alphanumeric(prompt);
  const gaps = [
    ...missingDefinitions(tools, history, prompt, letters).filter(({ fault }) =>
      fault.code.startsWith("tool"),
    ),
    ...missingInstructions(history, letters),
  ];
  return new Set(gaps.map((gap) => gap.in.replace(/^request\./, "")));
}

function locateTools(
  prompt: PromptSearch | undefined,
  tools: Tool[],
  described: (Range | undefined)[],
): PromptLocation[] {
  const others = tools.filter((_, index) => !described[index]);
  const named = prompt ? takeNamedTools(prompt, others) : [];
  return tools.map((tool, index) => {
    const range = described[index] ?? named[others.indexOf(tool)];
    if (range) prompt?.fillLines(range);
    const partly = Boolean(range && !described[index] && tool.description?.trim());
    return { path: `tools[${index}]`, kind: "tool", label: "tool", text: tool.name, range, partly };
  });
}

export function findPromptLocations(request: JsonObject, promptText: string | undefined): PromptLocation[] {
  const prompt = promptText === undefined ? undefined : new PromptSearch(promptText);
  const [tools, history] = [declaredTools(request), readHistory(request)];
  const instructions = takeInstructions(prompt, history);
  const described = prompt ? takeDescribedTools(prompt, tools) : [];
  const messages = locateMessages(prompt, history, instructions);
  for (const { range } of messages) prompt?.take(range);
  const locations = [...locateTools(prompt, tools, described), ...messages];
  if (promptText === undefined) return locations;

  const lacks = listAuditedLacks(tools, history, promptText);
  return locations.map((location) => {
    const { kind, path, label, range } = location;
    if (kind === "tool" && (lacks.has(path) || lacks.has("tools")))
      return { ...location, range: undefined, missing: true };
    const isAudited = kind === "tool" || isInstruction(label);
    return { ...location, missing: !range && (!isAudited || lacks.has(path)) };
  });
}
