import { asArray, asObject, asString, type JsonObject } from "./json.js";

export const APIS = ["chat", "messages", "responses"] as const;
export type Api = (typeof APIS)[number];

export interface Tool {
  name: string;
  description?: string;
  /** The JSON Schema of the arguments. */
  parameters: JsonObject;
}

/** Reads one tool definition: OpenAI's, with or without its `function` wrapper, or MCP's. */
export function readTool(definition: unknown): Tool {
  const tool = asObject(asObject(definition).function ?? definition);
  return {
    name: asString(tool.name),
    description: asString(tool.description),
    parameters: asObject(tool.parameters ?? tool.inputSchema),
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
