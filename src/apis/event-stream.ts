import { createParser } from "eventsource-parser";
import type { WireResponse } from "../util/wire.js";
import type { Framing, StreamEvent } from "./framing.js";

/**
 * The events of a server-sent stream. llama-server's own `error:` lines become events named `error`.
 * `chunks` are those of the wire. For a compressed body, the times that they give are only proportional.
 */
export function readEvents(text: string, chunks: WireResponse["chunks"] = []): StreamEvent[] {
  const events: StreamEvent[] = [];
  let ms = 0;
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ name: event, data, ms }),
    onError: ({ field, value }) => {
      if (field === "error") events.push({ name: "error", data: value ?? "", ms });
    },
  });
  const scale = chunks.reduce((sum, [, bytes]) => sum + bytes, 0) / Buffer.byteLength(text);
  let [fed, arrived, next] = [0, 0, 0];
  for (const block of text.split(/(?<=\n\r?\n)/)) {
    fed += Buffer.byteLength(block);
    for (let chunk = chunks[next]; chunk && arrived < fed * scale; chunk = chunks[++next]) {
      ms = chunk[0];
      arrived += chunk[1];
    }
    parser.feed(block);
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
