// HTTP Archive files, as browsers and mitmproxy save them.

import { createReadStream } from "node:fs";
import { dialectOfRoute } from "../../apis/dialects.js";
import { ConformError } from "../../util/errors.js";
import { asArray, asNumber, asObject, asString, type JsonObject, tryParseJson } from "../../util/json.js";
import type { WireMessage } from "../../util/wire.js";
import { type Imported, pathOf, type Warn } from "./imported.js";
import { UnreadTraffic } from "./unread.js";

/** In `{"log": {"entries": [`, an entry opens at this depth. */
const ENTRY_DEPTH = 3;

/** Cuts the entries out of the text as it is read, so that a file that was cut off still gives its whole ones. */
class EntrySplitter {
  depth = 0;
  foundEntries = false;
  #inString = false;
  #escaped = false;
  #inEntries = false;
  /** The text since the last entry, or since the start of the present one. */
  #held = "";

  *add(text: string): Generator<string> {
    let from = 0;
    let skipTo = this.#escaped ? 1 : 0;
    for (const { 0: character, index } of text.matchAll(/["\\[\]{}]/g)) {
      if (index < skipTo) continue;
      if (character === "\\") skipTo = index + 2;
      else if (character === '"') this.#inString = !this.#inString;
      else if (this.#inString) continue;
      else if (character === "{" || character === "[") {
        if (this.depth === ENTRY_DEPTH - 1)
          this.#inEntries = /"entries"\s*:\s*$/.test((this.#held + text.slice(from, index)).slice(-64));
        this.foundEntries ||= this.#inEntries;
        if (this.depth++ === ENTRY_DEPTH) [this.#held, from] = ["", index];
      } else if (--this.depth === ENTRY_DEPTH) {
        if (this.#inEntries) yield this.#held + text.slice(from, index + 1);
        [this.#held, from] = ["", index + 1];
      }
    }
    this.#escaped = skipTo > text.length;
    this.#held += text.slice(from);
  }
}

/** An archive holds bodies already decompressed. */
function messageOf({ headers }: JsonObject, { text, encoding, mimeType }: JsonObject): WireMessage {
  const header = (wanted: string) =>
    asArray(headers)
      .map(asObject)
      .find(({ name }) => asString(name).toLowerCase() === wanted)?.value;
  const server = asString(header("server"));
  return {
    headers: { "content-type": asString(header("content-type") ?? mimeType), ...(server && { server }) },
    body: Buffer.from(asString(text), encoding === "base64" ? "base64" : "utf8"),
  };
}

function importEntry(entry: JsonObject, unread: UnreadTraffic): Imported | "no body" | undefined {
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  const path = pathOf(asString(request.url));
  const method = asString(request.method).toUpperCase();
  if (!dialectOfRoute(method, path)) return void unread.noteRoute(method, path);
  const [sent, received] = [asObject(request.postData), asObject(response.content)];
  const status = asNumber(response.status);
  if (!sent.text || (status === 200 && !received.text)) return "no body";
  const message = messageOf(response, received);
  // An archive does not say who ended a transfer that failed, so nobody is blamed for it.
  const unfinished = !(status > 0) || Boolean(response._error);
  return {
    startedAt: asString(entry.startedDateTime),
    method: "POST",
    path,
    request: messageOf(request, sent),
    response:
      status > 0 ? { ...message, status, chunks: [[asNumber(entry.time) || 0, message.body.length]] } : null,
    ending: unfinished ? "client-abort" : "complete",
  };
}

export async function* readHar(file: string, warn: Warn): AsyncGenerator<Imported> {
  const splitter = new EntrySplitter();
  const unread = new UnreadTraffic();
  let place = 0;
  for await (const text of createReadStream(file, "utf8"))
    for (const json of splitter.add(text)) {
      place++;
      const entry = tryParseJson(json);
      const imported = importEntry(asObject(entry), unread);
      if (entry === undefined) warn(`${file}: skipped entry ${place}: it is not valid JSON`);
      else if (imported === "no body")
        warn(`${file}: skipped entry ${place}: its body was not saved. Export the archive with content`);
      else if (imported && unread.admits(imported)) yield imported;
    }
  unread.report(file, warn);
  if (!splitter.foundEntries)
    throw new ConformError(`${file}: not a HAR file in UTF-8: it has no log.entries`);
  if (splitter.depth !== 0) warn(`${file} is cut off after entry ${place}`);
}
