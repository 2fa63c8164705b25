// The tokens that a reply lists when its request has `logprobs: true`.
import { bodyText } from "../../apis/body.js";
import { SERVER_SENT_EVENTS } from "../../apis/event-stream.js";
import { JSON_LINES } from "../../apis/json-lines.js";
import { asArray, asObject, asString, type Json, type JsonObject, tryParseJson } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";

/** Stands for each byte of a token that is no whole character. */
export const BROKEN_BYTE = "\ufffd";

/** A whole reply, or each event of a stream. */
export function listMessages({ response }: Transfer): JsonObject[] {
  if (response?.status !== 200) return [];
  const text = bodyText(response) ?? "";
  const framing = [JSON_LINES, SERVER_SENT_EVENTS].find(({ isStream }) => isStream(response.headers));
  const texts = framing ? framing.readEvents(text).map(({ data }) => data) : [text];
  return texts.map((each) => asObject(tryParseJson(each)));
}

function listEntries({ logprobs, choices }: JsonObject): Json[] {
  return asArray(logprobs ?? asObject(asObject(asArray(choices)[0]).logprobs).content);
}

/** The end-of-turn token is not among them. */
export const listTokens = (messages: JsonObject[]): string[] =>
  messages.flatMap(listEntries).map((entry) => asString(asObject(entry).token));

/** The text as tokens of one byte each would show it. */
export const asBrokenBytes = (text: string): string =>
  text.replace(/\P{ASCII}/gu, (character) =>
    character === BROKEN_BYTE ? character : BROKEN_BYTE.repeat(Buffer.byteLength(character)),
  );
