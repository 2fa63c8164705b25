// What clients ask before their first request. A recording keeps no such exchange.
import { decodeRequest } from "../../apis/body.js";
import { asString, type JsonObject } from "../../util/json.js";
import type { WireMessage } from "../../util/wire.js";
import type { Library } from "./library.js";

export function sideAnswer({ models, props, ollamaFacts }: Library, path: string): JsonObject | undefined {
  if (/\/health\/?$/.test(path)) return { status: "ok" };
  if (/\/props\/?$/.test(path)) return props;
  if (/\/models\/?$/.test(path))
    return {
      object: "list",
      data: [...models].map((id) => ({ id, object: "model", created: 0, owned_by: "conform" })),
    };
  if (path === "/api/tags")
    return { models: [...models].map((name) => ({ name, model: name, details: {} })) };
  const [{ version } = {}] = ollamaFacts.values();
  return path === "/api/version" && version ? { version } : undefined;
}

/** Ollama's clients look here for whether a model takes tools. */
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
