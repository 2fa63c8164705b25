import { createParser } from "eventsource-parser";
import type { WireResponse } from "../model/exchange.js";
import type { StreamStep } from "../model/observation.js";
import type { Reply } from "../model/reply.js";

export interface StreamEvent {
  name?: string;
  data: string;
  /** When its last byte arrived, counted from the request. */
  ms: number;
}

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

/** `reply` is as far as it has been assembled with this event. */
export function stepOf({ ms, name, data }: StreamEvent, { content, reasoning, calls }: Reply): StreamStep {
  const lengths = calls.map((call) => call.arguments.length);
  return { ms, event: name, data, content: content.length, reasoning: reasoning.length, calls: lengths };
}

export function isEventStream(headers: Record<string, string>): boolean {
  return headers["content-type"]?.toLowerCase().startsWith("text/event-stream") ?? false;
}
