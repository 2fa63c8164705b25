// The parts of a request that must reach the model, and where each has its text in the request's own API.
import { DIALECTS } from "../../../apis/dialects.js";
import { readHistory } from "../../../core/history.js";
import type { LostPart } from "../../../core/observation.js";
import { type Api, declaredTools } from "../../../core/request.js";
import { asObject, isObject, type Json, type JsonObject, stringifyJson } from "../../../util/json.js";
import { mapTexts, type Path } from "./shortening.js";

/** A template may take a parameter with one of these names for a keyword of the schema. */
export const KEYWORD_NAMES = ["description", "type", "properties", "required", "nullable", "items", "title"];

const MARK = " markedpart";

export interface PromptPart extends Omit<LostPart, "kind"> {
  /** For a tool and a parameter, the text is its description. */
  kind: Exclude<LostPart["kind"], "tools" | "description"> | "user";
  textAt: Path;
}

const isAt = (path: Path, other: Path): boolean => stringifyJson(path) === stringifyJson(other);

export const withWordsAt = (request: JsonObject, paths: readonly Path[], words: string): JsonObject =>
  asObject(mapTexts(request, (text, path) => (paths.some((at) => isAt(at, path)) ? text + words : text)));

function findMarkInHistory(chat: JsonObject): Omit<PromptPart, "textAt"> | undefined {
  for (const { path, role, text, reasoning, calls, answers } of readHistory(chat)) {
    const call = calls.find((each) => each.arguments.includes(MARK));
    if (call) return { kind: "argument", path, name: call.name, id: call.id ?? "" };
    if (reasoning.includes(MARK)) return { kind: "reasoning", path, name: role };
    if (!text.includes(MARK) || role === "assistant") continue;
    if (role === "tool") return { kind: "result", path, name: role, id: answers };
    return { kind: role === "user" ? "user" : "instructions", path, name: role };
  }
  return undefined;
}

function findMarkInTools(chat: JsonObject): Omit<PromptPart, "textAt"> | undefined {
  for (const [at, { name, description, parameters }] of declaredTools(chat).entries()) {
    const path = `tools[${at}]`;
    if (description?.includes(MARK)) return { kind: "tool", path, name };
    const marked = Object.entries(asObject(parameters.properties)).find(
      ([key, schema], place) =>
        (at + place === 0 || KEYWORD_NAMES.includes(key)) &&
        String(asObject(schema).description).includes(MARK),
    );
    if (marked) return { kind: "parameter", path, name: `${name}.${marked[0]}` };
  }
  return undefined;
}

/** Each instruction and tool, the first parameter and those named like keywords, and the last part of each other kind. */
export function listPromptParts(api: Api, request: JsonObject): PromptPart[] {
  const paths: Path[] = [];
  mapTexts(request, (text, path) => {
    paths.push(path);
    return text;
  });
  const parts = new Map<string, PromptPart>();
  for (const textAt of paths) {
    const chat = DIALECTS[api].meaning(withWordsAt(request, [textAt], MARK));
    const part = findMarkInHistory(chat) ?? findMarkInTools(chat);
    if (!part) continue;
    const isOneOfMany = ["instructions", "tool", "parameter"].includes(part.kind);
    parts.set(isOneOfMany ? `${part.path} ${part.name}` : part.kind, { ...part, textAt });
  }
  return [...parts.values()];
}

function withoutMember(value: Json | undefined, [key = "", ...rest]: Path): Json | undefined {
  if (Array.isArray(value)) return value.with(Number(key), withoutMember(value[Number(key)], rest) ?? null);
  if (!isObject(value)) return value;
  const { [key]: member, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: withoutMember(member, rest) };
}

/** Changes the definition of which this part is the description: a tool gets a longer name, and a parameter goes. */
export function withChangedDefinition(request: JsonObject, { kind, textAt }: PromptPart): JsonObject {
  const definition = textAt.slice(0, -1);
  if (kind === "tool") return withWordsAt(request, [[...definition, "name"]], "_walnut_oboe");
  return asObject(withoutMember(request, definition));
}
