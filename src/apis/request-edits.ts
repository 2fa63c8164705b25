// The edits that make a request fit for the puppet. Each API has them in its own folder.
import { asArray, asObject, asString, type Json, type JsonObject } from "../util/json.js";

/** The puppet has no projector, so media become a word. */
export const MEDIA_PLACEHOLDER = "[media]";

export interface RequestEdits {
  /** The fields that shape the prompt or the parsing, besides those that do in chat. */
  promptFields: string[];
  turnsField: string;
  tokenLimitField: string;
  /** The object that holds the token limit and the sampling settings, unless the request itself does. */
  samplingField?: string;
  withoutMedia(turn: Json): Json;
  /** Gives the turn as it is, if it has no text that more could follow. */
  withTextAppended(turn: JsonObject, text: string): JsonObject;
}

/** `content` is a text or a list of parts, of which those with text have the type `textType`. */
export function appendToParts(content: Json | undefined, textType: string, text: string): Json {
  if (!Array.isArray(content)) return asString(content) + text;
  const last = asObject(content.at(-1));
  return last.type === textType
    ? content.with(-1, { ...last, text: asString(last.text) + text })
    : [...content, { type: textType, text }];
}

/** In the turn's own parts, and in those of a result. */
export function replaceImages(value: Json, imageType: string, textType: string): Json {
  const holder = asObject(value);
  if (holder.type === imageType) return { type: textType, text: MEDIA_PLACEHOLDER };
  const key = ["content", "output"].find((name) => Array.isArray(holder[name]));
  if (!key) return value;
  return { ...holder, [key]: asArray(holder[key]).map((part) => replaceImages(part, imageType, textType)) };
}
