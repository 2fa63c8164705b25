// A stream with one JSON value on each line.
import { tryParseJson } from "../util/json.js";
import type { WireResponse } from "../util/wire.js";
import { type Framing, type StreamEvent, timeParts } from "./framing.js";

const JSON_LINES_TYPE = "application/x-ndjson";

function readEvents(text: string, chunks: WireResponse["chunks"] = []): StreamEvent[] {
  const lines = timeParts(text.split(/(?<=\n)/), chunks);
  // A last line without its line break may have been cut off, so it counts only if it is whole.
  const isWhole = (line: string): boolean => line.endsWith("\n") || tryParseJson(line) !== undefined;
  return lines
    .filter(({ part }) => part.trim() && isWhole(part))
    .map(({ part, ms }) => ({ data: part.trimEnd(), ms }));
}

export const JSON_LINES: Framing = {
  isStream: (headers) => headers["content-type"]?.toLowerCase().startsWith(JSON_LINES_TYPE) ?? false,
  startsAsStream: (text) => /^\{.*\}\r?\n\{/.test(text),
  contentType: JSON_LINES_TYPE,
  readEvents,
  isFiller: () => false,
};
