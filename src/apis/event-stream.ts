import { createParser } from "eventsource-parser";

export interface StreamEvent {
  name?: string;
  data: string;
}

/** The events of a server-sent stream. llama-server's own `error:` lines become events named `error`. */
export function readEvents(text: string): StreamEvent[] {
  const events: StreamEvent[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ name: event, data }),
    onError: ({ field, value }) => {
      if (field === "error") events.push({ name: "error", data: value ?? "" });
    },
  });
  parser.feed(text);
  return events;
}

export function isEventStream(headers: Record<string, string>): boolean {
  return headers["content-type"]?.toLowerCase().startsWith("text/event-stream") ?? false;
}
