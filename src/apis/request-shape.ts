// What the proxy's adapters must know of an API's requests. Each API has its own in `shape.ts`.
import { asObject, asString, type Json, type JsonObject } from "../util/json.js";
import { listParts } from "./request-edits.js";

/** What one entry of a request's conversation is. */
export type TurnKind = "instruction" | "user" | "assistant" | "result" | "other";

/** A tool as the client declared it, where that was not as a plain function. */
export interface ToolOrigin {
  name: string;
  namespace?: string;
  /** It takes free text, which its function has as the argument `input`. */
  custom?: boolean;
}

/** By the name of the function that stands for each. */
export type ToolOrigins = ReadonlyMap<string, ToolOrigin>;

export interface FlatRequest {
  request: JsonObject;
  origins: ToolOrigins;
  /** The types of the tools that only a hosted service can run, and of their earlier calls. */
  dropped: string[];
}

export interface RequestShape {
  kindOf(turn: JsonObject): TurnKind;
  /** The type of a part of a user's message that holds text. */
  textType: string;
  /** Instructions that stand beside the conversation, and not in it. */
  hasOwnInstructions(request: JsonObject): boolean;
  /** Adds to the instructions that come first. The conversation has none left at its start. */
  withInstructions(request: JsonObject, instruction: JsonObject): JsonObject;
  /** `turns` are those of one reply. They come back as they are if they have their reasoning. */
  withReasoning(turns: JsonObject[], reasoning: string): JsonObject[];
  /** Renames the calls that a turn makes or answers. */
  withCallIds(turn: JsonObject, rename: (id: Json | undefined) => Json | undefined): JsonObject;
  /** Edits the arguments of the calls that a turn makes. They are an object or its text, as the API has them. */
  withArguments(turn: JsonObject, edit: (tool: string, given: Json) => Json): JsonObject;
  flattenTools(request: JsonObject): FlatRequest;
  withoutFormat(request: JsonObject): JsonObject;
}

/** A server may join parts with nothing between them, so the blank line goes into the later one. */
export function joinContent(first: Json | undefined, second: Json | undefined, textType: string): Json {
  const areTexts = [first, second].every((content) => typeof (content ?? "") === "string");
  if (areTexts) return `${asString(first)}\n\n${asString(second)}`;
  const later = listParts(second, textType);
  const next = asObject(later[0]);
  const parted =
    next.type === textType ? later.with(0, { ...next, text: `\n\n${asString(next.text)}` }) : later;
  return [...listParts(first, textType), ...parted];
}

/** The function that stands for a custom tool. Its grammar cannot be enforced, so the model is told of it. */
export function customAsFunction({ name, description, format, ...others }: JsonObject): JsonObject {
  const { syntax, definition } = asObject(asObject(format).grammar ?? format);
  const grammar = definition
    ? ` It must follow this ${asString(syntax)} grammar:\n${asString(definition)}`
    : "";
  const input = { type: "string", description: `The tool's whole input, as plain text.${grammar}` };
  return {
    ...others,
    name,
    description: asString(description),
    parameters: { type: "object", properties: { input }, required: ["input"] },
  };
}

/** A server may refuse an empty list of tools, and a choice among none. */
export function withTools(request: JsonObject, tools: JsonObject[]): JsonObject {
  if (tools.length > 0) return { ...request, tools };
  const { tools: _, tool_choice, parallel_tool_calls, ...rest } = request;
  return rest;
}
