// How an API cuts a streamed reply into events.
import type { WireResponse } from "../util/wire.js";

export interface StreamEvent {
  name?: string;
  data: string;
  /** When its last byte arrived, counted from the request. */
  ms: number;
}

export interface Framing {
  isStream(headers: Record<string, string>): boolean;
  /** For a stream that came under another content type. The SDKs never look at that. */
  startsAsStream(text: string): boolean;
  readonly contentType: string;
  readEvents(text: string, chunks?: WireResponse["chunks"]): StreamEvent[];
  /** Whether an event only keeps the connection alive or marks the end. */
  isFiller(event: StreamEvent): boolean;
}
