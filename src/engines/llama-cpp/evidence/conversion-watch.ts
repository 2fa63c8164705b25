// llama-server turns a Messages or Responses request into a chat request, and each build does so in its own way.
// Its verbose log shows the result, on a line that names neither the request nor its task.

import { readHistory } from "../../../core/history.js";
import { parseWithinLimit } from "../../../core/nesting.js";
import { declaredTools } from "../../../core/request.js";
import { asArray, asObject, asString, isObject, type JsonObject, stringifyJson } from "../../../util/json.js";
import { decodeBytes, type LoggedConversion, type LogReader } from "../log/reader.js";

/** A request is converted as soon as it arrives, so its line is among the first after it was sent. */
const MAX_WATCHED = 64;

/** Claude Code stamps each request, and only some builds level that stamp. */
const unstamped = (text: string): string => text.replace(/cch=\w{5};/g, "");

/** The texts by which one request differs from another. Builds join and split the parts of a message differently. */
function textsIn(request: JsonObject): string[] {
  const said = asArray(request.messages).flatMap((message) => {
    const { content } = asObject(message);
    return Array.isArray(content) ? content.map((part) => asString(asObject(part).text)) : asString(content);
  });
  const thoughtAndCalled = readHistory(request).flatMap(({ reasoning, calls }) => [
    reasoning,
    ...calls.flatMap(({ id, name }) => [id ?? "", name]),
  ]);
  const tools = declaredTools(request).flatMap(({ name, description = "" }) => [name, description]);
  const settings = stringifyJson(request.chat_template_kwargs ?? {});
  return [...said.map(unstamped), ...thoughtAndCalled, ...tools, settings];
}

const renderedPart = ({ messages, tools, tool_choice }: JsonObject): string =>
  stringifyJson([messages ?? [], tools ?? [], tool_choice ?? null]);

/**
 * The one among `conversions` that was made of a request, which is given in the shape of the chat API.
 * A conversion may lose text but adds none, and an earlier turn of the same conversation lacks the last message.
 */
export function findConversion(request: JsonObject, conversions: JsonObject[]): JsonObject | undefined {
  const sent = textsIn(request).join("");
  const lastSaid = unstamped(readHistory(request).at(-1)?.text ?? "");
  const fitting = conversions
    .map((conversion) => ({ conversion, texts: textsIn(conversion) }))
    .filter(({ texts }) => texts.every((text) => sent.includes(text)))
    .map(({ conversion, texts }) => ({ conversion, kept: texts.join("") }))
    .filter(({ kept }) => kept.includes(lastSaid));
  const most = Math.max(...fitting.map(({ kept }) => kept.length));
  const best = fitting.filter(({ kept }) => kept.length === most).map(({ conversion }) => conversion);
  return new Set(best.map(renderedPart)).size === 1 ? best[0] : undefined;
}

/** Open it before a request is sent, and close it once `find` has answered. */
export class ConversionWatch {
  readonly #logged: LoggedConversion[] = [];
  readonly #onConversion = (logged: LoggedConversion): void => {
    if (this.#logged.length < MAX_WATCHED) this.#logged.push(logged);
  };

  constructor(readonly log: LogReader) {
    log.setMaxListeners(0).on("conversion", this.#onConversion);
  }

  close(): void {
    this.log.off("conversion", this.#onConversion);
  }

  /** The chat request that the server made of one that means `request`. Waits for the log up to `timeoutMs`. */
  find(request: JsonObject, timeoutMs: number, signal?: AbortSignal): Promise<JsonObject | undefined> {
    const conversions: JsonObject[] = [];
    let found: JsonObject | undefined;
    const look = (): JsonObject | undefined => {
      if (conversions.length === this.#logged.length) return found;
      conversions.push(...this.#logged.slice(conversions.length).map(parsed));
      found = findConversion(
        request,
        conversions.filter(({ messages }) => messages),
      );
      return found;
    };
    return this.log.waitFor(look, timeoutMs, signal);
  }
}

/** Empty for a line that was cut, or that a transport has spoilt. */
function parsed({ bytes }: LoggedConversion): JsonObject {
  const text = decodeBytes(bytes);
  const request = parseWithinLimit(text);
  return isObject(request) ? request : {};
}
