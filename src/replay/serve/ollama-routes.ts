// What Ollama's clients ask before their first request. A recording keeps no such exchange.
import { decodeRequest } from "../../apis/body.js";
import { asString, type JsonObject } from "../../util/json.js";
import type { WireMessage } from "../../util/wire.js";
import type { Library } from "./library.js";

export function answerAsOllama({ models, ollamaFacts }: Library, path: string): JsonObject | undefined {
  if (path === "/api/tags")
    return { models: [...models].map((name) => ({ name, model: name, details: {} })) };
  const [{ version } = {}] = ollamaFacts.values();
  return path === "/api/version" && version ? { version } : undefined;
}

/** Clients look here for whether a model takes tools. */
export function showModel(
  { ollamaFacts }: Library,
  path: string,
  request: WireMessage,
): JsonObject | undefined {
  if (path !== "/api/show") return undefined;
  const { model, name } = decodeRequest(request) ?? {};
  const facts = ollamaFacts.get(asString(model ?? name));
  return facts && { capabilities: facts.capabilities, details: {}, model_info: {} };
}
