// An HTTP exchange as it crossed the wire.

/** How a transfer ended. `interrupted` means that the recorder was stopped first. */
export const ENDINGS = ["complete", "client-abort", "server-error", "interrupted"] as const;
export type Ending = (typeof ENDINGS)[number];

export interface WireMessage {
  /** By lower-case name. */
  headers: Record<string, string>;
  body: Uint8Array;
}

/** From this size on, the copies of a body matter more than the time that it takes to avoid them. */
export const LARGE_BYTES = 8 * 2 ** 20;
export const isLarge = (body: Uint8Array): boolean => body.length > LARGE_BYTES;

export interface WireResponse extends WireMessage {
  status: number;
  /** For each chunk: milliseconds since the request began, and its size in bytes. */
  chunks: [ms: number, bytes: number][];
}

/** What came back for one request. */
export interface Transfer {
  response: WireResponse | null;
  ending: Ending;
  /** What broke the connection, when the ending is `server-error` or its side is unknown. */
  error?: string;
  /** It comes from a file that does not tell whether the client or the server ended it early. */
  sideUnknown?: boolean;
  /** The client asked for a stream, and `response` is the whole reply that it was made from. */
  unstreamed?: boolean;
}
