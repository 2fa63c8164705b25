// Tells the API of a reply from its body alone.
import { parseWithinLimit } from "../core/nesting.js";
import type { Api } from "../core/request.js";
import { asObject, asString, isObject } from "../util/json.js";
import { SERVER_SENT_EVENTS } from "./event-stream.js";
import { JSON_LINES } from "./json-lines.js";

/** A stream may begin with a few events of a gateway's own. */
const EVENTS_TO_TRY = 8;

function recogniseValue(text: string): Api | undefined {
  const { choices, type, object, content, message, done } = asObject(parseWithinLimit(text));
  // OpenAI's older completions have choices too, with only a text in each.
  const isChatChoice = (choice: unknown) => isObject(asObject(choice).delta ?? asObject(choice).message);
  if (asString(object).startsWith("chat.completion")) return "chat";
  if (Array.isArray(choices) && choices.some(isChatChoice)) return "chat";
  if (type === "message_start" && isObject(message)) return "messages";
  if (type === "message" && Array.isArray(content)) return "messages";
  if (object === "response" || asString(type).startsWith("response.")) return "responses";
  return isObject(message) && typeof done === "boolean" ? "ollama" : undefined;
}

export function recogniseReply(text: string): Api | undefined {
  const framing = [SERVER_SENT_EVENTS, JSON_LINES].find((each) => each.startsAsStream(text));
  if (!framing) return recogniseValue(text);
  const events = framing.readEvents(text).slice(0, EVENTS_TO_TRY);
  return events.map(({ data }) => recogniseValue(data)).find(Boolean);
}
