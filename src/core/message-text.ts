// The members under which servers put the text of a chat message, or of a delta.

import { asObject, asString, type Json, type JsonObject, objectsIn } from "../util/json.js";
import { messageText } from "./request.js";

const joinParts = (parts: Json | undefined, read: (part: JsonObject) => string): string =>
  objectsIn(parts).map(read).join("");

export const readRefusal = ({ refusal, content }: JsonObject): string =>
  asString(refusal) || joinParts(content, (part) => asString(part.refusal));

export const readContent = (delta: JsonObject): string =>
  messageText(delta) || readRefusal(delta) || asString(asObject(delta.audio).transcript);

/** A server that fills several of these says the same in each. */
export const readReasoning = (delta: JsonObject): string =>
  asString(delta.reasoning_content) ||
  asString(delta.reasoning) ||
  joinParts(delta.reasoning_details, ({ text, summary }) => asString(text ?? summary)) ||
  joinParts(delta.content, ({ thinking }) => messageText({ content: thinking }));
