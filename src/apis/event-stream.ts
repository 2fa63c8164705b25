import { createParser } from "eventsource-parser";
import type { WireResponse } from "../util/wire.js";
import { timeParts } from "./arrival.js";
import type { Framing, StreamEvent } from "./framing.js";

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
  for (const block of timeParts(text.split(/(?<=\n\r?\n)/), chunks)) {
    ms = block.ms;
    parser.feed(block.part);
  }
  return events;
}

export function isEventStream(headers: Record<string, string>): boolean {
  return headers["content-type"]?.toLowerCase().startsWith("text/event-stream") ?? false;
}

export const SERVER_SENT_EVENTS: Framing = {
  isStream: isEventStream,
  readEvents,
  isFiller: ({ data }) => data === "[DONE]" || !data.trim(),
};
