import { createParser } from "eventsource-parser";
import type { WireResponse } from "../util/wire.js";
import { type Framing, type StreamEvent, timeParts } from "./framing.js";

/** The events of a server-sent stream. llama-server's own `error:` lines become events named `error`. */
export function readEvents(text: string, chunks: WireResponse["chunks"] = []): StreamEvent[] {
  const events: StreamEvent[] = [];
  let ms = 0;
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ name: event, data, ms }),
    onError: ({ field, value }) => {
      if (field === "error") events.push({ name: "error", data: value ?? "", ms });
    },
  });
  // The parser would wait for ever to see whether a line feed follows the last carriage return.
  const lines = text.replace(/\r(?!\n)/g, "\n");
  for (const block of timeParts(lines.split(/(?<=\n\r?\n)/), chunks)) {
    ms = block.ms;
    parser.feed(block.part);
  }
  return events;
}

const EVENT_STREAM_TYPE = "text/event-stream";

/** The openai SDK looks only at the start. */
export const isDone = ({ data }: Pick<StreamEvent, "data">): boolean => data.startsWith("[DONE]");

export function isEventStream(headers: Record<string, string>): boolean {
  return headers["content-type"]?.toLowerCase().startsWith(EVENT_STREAM_TYPE) ?? false;
}

export const SERVER_SENT_EVENTS: Framing = {
  isStream: isEventStream,
  startsAsStream: (text) => /^\s*(?:data|event|id|retry)?:/.test(text),
  contentType: EVENT_STREAM_TYPE,
  readEvents,
  isFiller: (event) => isDone(event) || !event.data.trim(),
};
