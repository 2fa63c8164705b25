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

/**
 * The parts of a body, each with the time at which its last byte arrived. `chunks` are those of the wire.
 * For a compressed body, the times that they give are only proportional.
 */
export function timeParts(parts: string[], chunks: WireResponse["chunks"]): { part: string; ms: number }[] {
  const size = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  const scale = chunks.reduce((sum, [, bytes]) => sum + bytes, 0) / size;
  let [fed, arrived, next, ms] = [0, 0, 0, 0];
  return parts.map((part) => {
    fed += Buffer.byteLength(part);
    for (let chunk = chunks[next]; chunk && arrived < fed * scale; chunk = chunks[++next]) {
      ms = chunk[0];
      arrived += chunk[1];
    }
    return { part, ms };
  });
}
