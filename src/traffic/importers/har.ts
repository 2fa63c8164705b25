// HTTP Archive files, as browsers, Playwright and mitmproxy save them.

import { decodeRequest } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import type { Warn } from "../../core/options.js";
import { ConformError } from "../../util/errors.js";
import { asNumber, asObject, asString, type JsonObject } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { explainFailure } from "./broken-transfers.js";
import { FAITHFUL, type Habits, recogniseExporter } from "./har-exporters.js";
import { type Exporter, readMessage, type SavedMessage } from "./har-messages.js";
import { type HarSource, openPlain, openZip } from "./har-sources.js";
import { EntrySplitter } from "./har-splitter.js";
import { type Imported, pathOf } from "./imported.js";
import { ModelTraffic } from "./model-traffic.js";

const NOT_SAVED = "its body was not saved. Export the archive with content";
const SAVED_EMPTY =
  "its reply is empty in the file. Export the archive with content. mitmproxy leaves out a reply that broke off, which only its flow file shows, and one that it streamed without --set store_streamed_bodies=true";

interface Entry {
  exchange: Imported;
  sent: SavedMessage;
  received: SavedMessage;
  /** Why there is nothing to judge, if a body is missing altogether. */
  lack?: string;
}

function readEnding(entry: JsonObject, hasBody: boolean): Omit<Transfer, "response"> {
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  const failure = asString(response._failureText ?? response._error);
  const versions = { request: asString(request.httpVersion), response: asString(response.httpVersion) };
  if (failure) return explainFailure(failure, versions);
  // Playwright has no time for a reply that was still coming when the archive was written.
  const wasUnderWay = !(asNumber(response.status) > 0) || (entry.time === -1 && !hasBody);
  return { ending: wasUnderWay ? "interrupted" : "complete" };
}

async function readEntry(entry: JsonObject, exporter: Exporter): Promise<Entry> {
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  const content = asObject(response.content);
  const sent = await readMessage(request, asObject(request.postData), exporter);
  const received = await readMessage(response, content, exporter);
  const status = asNumber(response.status);
  const size = received.message.body.length;
  const ms = Math.max(0, asNumber(entry.time) || 0);
  const exchange: Imported = {
    startedAt: asString(entry.startedDateTime),
    method: "POST",
    path: pathOf(asString(request.url)),
    request: sent.message,
    response: status > 0 ? { ...received.message, status, chunks: [[ms, size]] } : null,
    ...readEnding(entry, size > 0),
    unreadable: explainObstacle("request", sent) ?? explainObstacle("reply", received),
  };
  const read = { exchange, sent, received };
  if (exchange.unreadable) return read;
  if (sent.message.body.length === 0) return { ...read, lack: NOT_SAVED };
  if (status !== 200 || size > 0 || exchange.ending !== "complete") return read;
  return { ...read, lack: content.text === "" ? SAVED_EMPTY : NOT_SAVED };
}

const explainObstacle = (body: string, { obstacle }: SavedMessage): string | undefined =>
  obstacle && `The ${body}'s body ${obstacle}.`;

const explainShortfall = (body: "request" | "response", { shortfall }: SavedMessage): string | undefined =>
  shortfall &&
  `The exporter saved only ${shortfall.saved} of the ${body}'s ${shortfall.sent} bytes. ` +
    `Firefox cuts bodies at 1 MB, unless devtools.netmonitor.${body}BodyLimit is 0.`;

/** A size alone proves nothing, since it stays as it was when someone edits a secret out of the text. */
function explainCut(exchange: Imported, { sent, received }: Entry): string | undefined {
  if (sent.shortfall && !decodeRequest(exchange.request)) return explainShortfall("request", sent);
  if (!received.shortfall || exchange.ending !== "complete") return undefined;
  const { failure, breaches = [] } = dialectOfExchange(exchange).decodeReply(exchange, {}).attempt;
  const lacksEnd = failure?.kind === "body" || breaches.some(({ rule }) => rule === "stream-unterminated");
  return lacksEnd ? explainShortfall("response", received) : undefined;
}

async function* readArchive(
  file: string,
  source: HarSource,
  warn: Warn,
  onDamage: Warn,
): AsyncGenerator<Imported> {
  const splitter = new EntrySplitter();
  const traffic = new ModelTraffic();
  let habits: Habits | undefined;
  let place = 0;
  for await (const text of source.text) {
    habits ??= recogniseExporter(text);
    for (const saved of splitter.add(text)) {
      place++;
      if (asString(asObject(asObject(saved).request).method).toUpperCase() !== "POST") continue;
      // Playwright makes such a request itself, without the browser.
      const exporter = { source, ...(asObject(saved)._apiRequest ? FAITHFUL : habits) };
      const entry = await readEntry(asObject(saved), exporter);
      const exchange = traffic.admit(entry.exchange);
      if (!exchange) continue;
      if (entry.lack) warn(`${file}: skipped entry ${place}: ${entry.lack}`);
      else yield { ...exchange, unreadable: exchange.unreadable ?? explainCut(exchange, entry) };
    }
    if (splitter.isBroken) break;
  }
  traffic.report(file, warn);
  if (!splitter.foundEntries)
    throw new ConformError(`${file}: not a HAR file in UTF-8: it has no log.entries`);
  if (splitter.isBroken) onDamage(`${file}: it is not valid JSON from entry ${place + 1} on`);
  else if (splitter.depth !== 0) onDamage(`${file} is cut off after entry ${place}`);
}

export const readHar = (file: string, warn: Warn, onDamage: Warn): AsyncGenerator<Imported> =>
  readArchive(file, openPlain(file), warn, onDamage);

export async function* readZippedHar(file: string, warn: Warn, onDamage: Warn): AsyncGenerator<Imported> {
  const source = await openZip(file);
  try {
    yield* readArchive(file, source, warn, onDamage);
  } finally {
    source.close?.();
  }
}
