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
  /**
   * Gives the turn as it is, if it has no text that more could follow. `marks` are the members that the text had
   * beside it, such as `cache_control`.
   */
  withTextAppended(turn: JsonObject, text: string, marks?: JsonObject): JsonObject;
}

/** `content` is a text or a list of parts, of which those with text have the type `textType`. */
export function listParts(content: Json | undefined, textType: string): Json[] {
  if (typeof content === "string") return content ? [{ type: textType, text: content }] : [];
  return Array.isArray(content) ? content : content === undefined || content === null ? [] : [content];
}

export const hasAnyOf = (holder: JsonObject, marks: JsonObject): boolean =>
  Object.keys(marks).some((name) => Object.hasOwn(holder, name));

/** The text goes into the last part where it can, since a server may put something of its own between two parts. */
export function appendToParts(
  content: Json | undefined,
  textType: string,
  text: string,
  marks: JsonObject = {},
): Json {
  const isPlain = typeof (content ?? "") === "string" && Object.keys(marks).length === 0;
  if (isPlain) return asString(content) + text;
  const parts = listParts(content, textType);
  const last = asObject(parts.at(-1));
  return last.type === textType && !hasAnyOf(last, marks)
    ? parts.with(-1, { ...last, text: asString(last.text) + text, ...marks })
    : [...parts, { type: textType, text, ...marks }];
}

/** In the turn's own parts, and in those of a result. */
export function replaceImages(value: Json, imageType: string, textType: string): Json {
  const holder = asObject(value);
  if (holder.type === imageType) return { type: textType, text: MEDIA_PLACEHOLDER };
  const key = ["content", "output"].find((name) => Array.isArray(holder[name]));
  if (!key) return value;
  return { ...holder, [key]: asArray(holder[key]).map((part) => replaceImages(part, imageType, textType)) };
}
