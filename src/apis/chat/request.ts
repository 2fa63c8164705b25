// Requests of OpenAI's chat completions, and the edits that are made to them.
import { asObject, type Json, type JsonObject } from "../../util/json.js";
import { appendToParts, MEDIA_PLACEHOLDER, type RequestEdits } from "../request-edits.js";

export const CHAT_PATH = "/v1/chat/completions";

/** The request, asking for a whole reply or for a stream. */
export function withStream({ stream_options, ...request }: JsonObject, stream: boolean): JsonObject {
  return stream ? { ...request, stream, stream_options } : { ...request, stream };
}

function withoutMedia(message: Json): Json {
  const { content } = asObject(message);
  if (!Array.isArray(content)) return message;
  const parts = content
    .map(asObject)
    .map((part) => (part.type === "text" ? part : { type: "text", text: MEDIA_PLACEHOLDER }));
  return { ...asObject(message), content: parts };
}

export const chatEdits: RequestEdits = {
  promptFields: [],
  turnsField: "messages",
  tokenLimitField: "max_tokens",
  withoutMedia,
  withTextAppended: (message, text, marks) => ({
    ...message,
    content: appendToParts(message.content, "text", text, marks),
  }),
};
