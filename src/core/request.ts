import { asArray, asNumber, asObject, asString, isObject, type JsonObject } from "../util/json.js";
import { anyOf } from "../util/text.js";

export const APIS = ["chat", "messages", "responses", "ollama"] as const;
export type Api = (typeof APIS)[number];

/** Under any prefix. Other services have routes named `messages` and `responses` too, so those need their `/v1`. */
export const ROUTES: Record<Api, RegExp> = {
  chat: /\/chat\/completions\/?$/,
  messages: /\/v1\/messages\/?$/,
  responses: /(?:^|\/v1)\/responses\/?$/,
  ollama: /\/api\/chat\/?$/,
};

export const apiOfPath = (path: string): Api | undefined => APIS.find((api) => ROUTES[api].test(path));

export function withoutAbsent(members: JsonObject): JsonObject {
  // A spread keeps how the members were written.
  const present = { ...members };
  for (const [key, value] of Object.entries(members)) if (value === undefined) delete present[key];
  return present;
}

export interface Tool {
  name: string;
  description?: string;
  /** The JSON Schema of the arguments. */
  parameters: JsonObject;
}

/** Reads one tool definition: OpenAI's, with or without its `function` wrapper, Anthropic's or MCP's. */
export function readTool(definition: unknown): Tool {
  const tool = asObject(asObject(definition).function ?? asObject(definition).custom ?? definition);
  return {
    name: asString(tool.name),
    description: asString(tool.description),
    parameters: asObject(tool.parameters ?? tool.inputSchema ?? tool.input_schema),
  };
}

export function declaredTools(request: JsonObject): Tool[] {
  return asArray(request.tools ?? request.functions).map(readTool);
}

export function lastMessage(request: JsonObject): JsonObject {
  return asObject(asArray(request.messages).at(-1));
}

/** The text of a message, whether its content is a string or a list of parts. */
export function messageText({ content }: JsonObject): string {
  if (!Array.isArray(content)) return asString(content);
  return content.map((part) => asString(asObject(part).text)).join("");
}

export interface ToolChoice {
  mode: "none" | "auto" | "required";
  /** The only tools that may be called, if the request narrows them. */
  only?: string[];
}

/** Reads `tool_choice` in all its forms, or the legacy `function_call`. */
export function readToolChoice(request: JsonObject): ToolChoice {
  const choice = request.tool_choice ?? request.function_call;
  if (choice === "none" || choice === "required") return { mode: choice };
  if (asObject(choice).type === "allowed_tools") {
    const { mode, tools } = asObject(asObject(choice).allowed_tools ?? choice);
    return {
      mode: mode === "required" ? mode : "auto",
      only: asArray(tools).map((tool) => readTool(tool).name),
    };
  }
  const { name } = readTool(choice);
  return name ? { mode: "required", only: [name] } : { mode: "auto" };
}

export function readTokenLimit({ max_completion_tokens, max_tokens }: JsonObject): number | undefined {
  const limit = asNumber(max_completion_tokens ?? max_tokens);
  return limit > 0 ? limit : undefined;
}

export const readStopStrings = ({ stop }: JsonObject): string[] =>
  [stop].flat().map(asString).filter(Boolean);

/** A server ends an output at the request's first stop string, and takes that off. */
export function untilStopString(output: string, request: JsonObject): { text: string; stopString?: string } {
  const found = new RegExp(anyOf(readStopStrings(request))).exec(output);
  return { text: output.slice(0, found?.index), stopString: found?.[0] };
}

/** The request ends in the start of the answer, which the model is to go on with. */
export const isPrefilled = (request: JsonObject): boolean => lastMessage(request).role === "assistant";

/** What keeps a request from holding a conversation in its API, if anything does. */
export function conversationLack(
  api: Api,
  request: JsonObject,
): { member: string; message: string } | undefined {
  const isList = (value: unknown): boolean =>
    Array.isArray(value) && value.length > 0 && value.every(isObject);
  if (api !== "responses")
    return isList(request.messages)
      ? undefined
      : { member: "messages", message: "expected a list of messages" };
  return typeof request.input === "string" || isList(request.input)
    ? undefined
    : { member: "input", message: "expected a text or a list of items" };
}

/** The server holds the earlier turns of this request, so they are not all in it. */
export const continuesStored = ({ previous_response_id, conversation, input }: JsonObject): boolean =>
  Boolean(previous_response_id || conversation) ||
  asArray(input).some((item) => asObject(item).type === "item_reference");
