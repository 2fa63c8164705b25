// Has a template write one assistant turn as history, and cuts off the prompt. What is left is the output that
// the model was trained to write.
import { asString, type JsonObject, stringifyJson } from "../util/json.js";
import type { Rendering } from "./rendering.js";

export interface TurnCall {
  name: string;
  arguments: JsonObject;
  /** Where a model has written one. */
  id?: string;
}

/** What the model is to say. */
export interface Turn {
  reasoning: string;
  content: string;
  calls: TurnCall[];
}

/** What comes before the turn: a question, and perhaps calls with their results. */
export interface Lead {
  ask: string;
  tools: JsonObject[];
  earlier?: (TurnCall & { result: string })[];
}

/** How a template wants its messages. Each is found by trial. */
export interface Conventions {
  arguments: "object" | "string";
  /** The field that holds the reasoning, or `parts` for a part of the content, or `inline` for think tags in it. */
  reasoning?: string;
  /** The content of a turn that has only calls. */
  noContent: "" | null;
  /** The template takes the tool's name from the call's id. */
  nameInId: boolean;
  /** The template takes the tools as one JSON text, named `functions`. */
  toolsAsText: boolean;
  /** Thinking is off unless a `reasoning_effort` is asked for. */
  needsEffort?: boolean;
}

/** As a client sends its messages. */
export const API_CONVENTIONS: Conventions = {
  arguments: "string",
  noContent: "",
  nameInId: false,
  toolsAsText: false,
};

export interface WrittenTurn {
  /** With whatever ends the turn. */
  text: string;
  /** The prompt from its last message on. */
  promptEnd: string;
  /** The end of the prompt that the history does not repeat, such as a think block that it opens. */
  promptOnly: string;
}

export interface RenderFailure {
  error: string;
  /** The request already fails to render, before the turn is added. */
  inRequest?: boolean;
}

/** Nine letters and digits, since Mistral's templates refuse any other id. */
export const plainCallId = (index: number): string => `Rt4nV8cW${index}`;

const callId = ({ nameInId }: Conventions, name: string, index: number): string =>
  nameInId ? `functions.${name}:${index}` : plainCallId(index);

function withReasoning({ reasoning, content }: Turn, conventions: Conventions): JsonObject {
  const field = conventions.reasoning;
  const plain = { content: content || conventions.noContent };
  if (!reasoning || field === undefined) return plain;
  if (field === "inline") return { content: `<think>\n${reasoning}\n</think>\n\n${content}` };
  if (field !== "parts") return { ...plain, [field]: reasoning };
  const text = content ? [{ type: "text", text: content }] : [];
  return { content: [{ type: "thinking", thinking: reasoning }, ...text] };
}

function assistantMessage(turn: Turn, conventions: Conventions, firstIndex: number): JsonObject {
  const calls = turn.calls.map(({ id, name, arguments: values }, index) => ({
    id: id ?? callId(conventions, name, firstIndex + index),
    type: "function",
    function: { name, arguments: conventions.arguments === "string" ? stringifyJson(values) : values },
  }));
  return {
    role: "assistant",
    ...withReasoning(turn, conventions),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

export function leadMessages(
  { ask, earlier = [] }: Omit<Lead, "tools">,
  conventions: Conventions,
): JsonObject[] {
  const question = { role: "user", content: ask };
  if (earlier.length === 0) return [question];
  const results = earlier.map(({ name, result }, index) => ({
    role: "tool",
    tool_call_id: callId(conventions, name, index),
    name,
    content: result,
  }));
  return [
    question,
    assistantMessage({ reasoning: "", content: "", calls: earlier }, conventions, 0),
    ...results,
  ];
}

/** A marker is not cut in two where prompt and history part inside it. */
function startOfMarker(text: string, offset: number): number {
  const before = text.slice(0, offset);
  return /(?:<[^<>\s]*|\[[A-Z_/]*)$/.exec(before)?.index ?? offset;
}

/** Follows prompt and history as far as they agree. Templates often lay the two out with other whitespace. */
function cutOffPrompt(promptEnd: string, history: string): WrittenTurn {
  if (history.startsWith(promptEnd))
    return { text: history.slice(promptEnd.length), promptEnd, promptOnly: "" };
  let inHistory = 0;
  for (const { 0: character, index } of promptEnd.matchAll(/\S/g)) {
    while (/\s/.test(history[inHistory] ?? "")) inHistory++;
    if (history[inHistory] !== character) {
      const shared = index - startOfMarker(promptEnd, index);
      return {
        text: history.slice(inHistory - shared),
        promptEnd,
        promptOnly: promptEnd.slice(index - shared),
      };
    }
    inHistory++;
  }
  return { text: history.slice(inHistory).trimStart(), promptEnd, promptOnly: "" };
}

export const thinkingSwitches = ({ needsEffort }: Conventions, on: boolean): JsonObject => ({
  thinking: on,
  enable_thinking: on,
  ...(needsEffort && on && { reasoning_effort: "high" }),
});

export function* writeTurn(
  lead: Lead,
  turn: Turn,
  conventions: Conventions,
  thinks: boolean,
): Rendering<WrittenTurn | RenderFailure> {
  const { tools, earlier = [] } = lead;
  const messages = leadMessages(lead, conventions);
  const asText = conventions.toolsAsText && { functions: stringifyJson(tools), datetime: "today" };
  const variables = { ...thinkingSwitches(conventions, thinks), ...asText };
  const prompt = yield { messages, tools, variables, addGenerationPrompt: true };
  if ("error" in prompt) return { ...prompt, inRequest: true };
  const answered = [...messages, assistantMessage(turn, conventions, earlier.length)];
  const history = yield { messages: answered, tools, variables, addGenerationPrompt: false };
  if ("error" in history) return history;

  // What stands before the last message may move once a turn follows it, as Mistral's list of tools does.
  const lastText = asString(messages.at(-1)?.content);
  const [inPrompt, inHistory] = [prompt.text.indexOf(lastText), history.text.indexOf(lastText)];
  if (inPrompt < 0 || inHistory < 0) return { error: "it leaves the last message out of the prompt" };
  return cutOffPrompt(prompt.text.slice(inPrompt), history.text.slice(inHistory));
}
