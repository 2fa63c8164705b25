// What agents put into a request that is different in each run of the same task.
import { asObject, isObject, type Json, type JsonObject } from "../../util/json.js";

/** These name the session or the installation, and never reach the model. */
const SESSION_FIELDS = ["metadata", "client_metadata", "prompt_cache_key"];

const CHANGING_TEXTS = [
  // Claude Code stamps each request.
  /^x-anthropic-billing-header:.*/g,
  // Codex heads a command's output with a random id and the time that it took.
  /^Chunk ID: \w+\nWall time: [\d.]+ seconds/g,
  // All four tell the model the day.
  /(?:Today's date(?: is|:)|Current date:|<current_date>) ?(?:\d{4}-\d\d-\d\d|\w{3} \w{3} \d\d \d{4})/g,
];

function withoutChangingTexts(value: Json | undefined): Json {
  if (typeof value === "string")
    return CHANGING_TEXTS.reduce((text, pattern) => text.replace(pattern, ""), value);
  if (Array.isArray(value)) return value.map(withoutChangingTexts);
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutChangingTexts(item)]));
}

/** A client makes up the ids of a response's input items. A reference has nothing but its id. */
function withoutItemId(item: Json): Json {
  const { id, ...rest } = asObject(item);
  return id === undefined || (rest.type ?? "item_reference") === "item_reference" ? item : rest;
}

export function withoutChangingParts(request: JsonObject): JsonObject {
  const kept = Object.fromEntries(Object.entries(request).filter(([name]) => !SESSION_FIELDS.includes(name)));
  if (Array.isArray(kept.input)) kept.input = kept.input.map(withoutItemId);
  return asObject(withoutChangingTexts(kept));
}
