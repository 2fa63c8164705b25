// What the proxy must know of an API's replies to change them. Each API has its own in `encoder.ts`.
import type { Reply } from "../core/reply.js";
import { asObject, asString, type JsonObject, stringifyJson, tryParseJson } from "../util/json.js";
import { SERVER_SENT_EVENTS } from "./event-stream.js";
import type { Framing } from "./framing.js";
import type { ToolOrigins } from "./request-shape.js";

/** What one event of a stream brings. */
export interface EventGist {
  content?: string;
  reasoning?: string;
  /** It is part of a call. */
  calls?: boolean;
  /** It begins a block or an item, which would stay empty if the text that follows were taken away. */
  opens?: boolean;
}

export interface RepairedReply extends Reply {
  /** For a reply that takes the place of an error, and so has no counts of the server's. */
  promptTokens?: number;
  completionTokens?: number;
}

export interface StreamEnding {
  reply: RepairedReply;
  /** The part of its text that the client has not had yet. The client has had no call. */
  rest: Pick<Reply, "content" | "reasoning">;
  /** The server's events that the client has had, and those that it will not get. */
  sent: JsonObject[];
  held: JsonObject[];
  request: JsonObject;
}

/** Edits one reply on its way to the client. It never changes what it is given. */
export interface ReplyFilter {
  event(event: JsonObject): JsonObject[];
  whole(body: JsonObject): JsonObject;
  /** The names under which the server called tools that the client has in another form. */
  readonly restored: ReadonlySet<string>;
  /** It added fields that the server's events lacked. */
  readonly completed?: boolean;
}

/** How the events of a stream are cut apart and written. */
export interface Frames extends Framing {
  /** Matches what ends an event. */
  boundary: RegExp;
  write(event: JsonObject): string;
  /** What follows the last event. */
  end: string;
  /** Bytes that mean nothing to a client, and show that the connection is alive. */
  filler: string;
}

export interface ReplyShape {
  frames: Frames;
  readEvent(event: JsonObject): EventGist;
  /** `served` is the server's whole reply, or empty where that was an error. */
  writeWhole(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject;
  /** The events that end a stream with this reply. They still pass the filter. */
  finishStream(ending: StreamEnding): JsonObject[];
  createFilter?(origins: ToolOrigins): ReplyFilter;
}

/** Server-sent events that are named after their `type`. */
export const NAMED_EVENTS: Frames = {
  ...SERVER_SENT_EVENTS,
  boundary: /\n\r?\n/,
  write: (event) => `event: ${asString(event.type)}\ndata: ${stringifyJson(event)}\n\n`,
  end: "",
  filler: ":\n\n",
};

/** The free text in the arguments of a custom tool's function. Arguments without it go as they are. */
export function readCustomInput(text: string): string {
  const { input } = asObject(tryParseJson(text));
  return typeof input === "string" ? input : text;
}

export const nowInSeconds = (): number => Math.floor(Date.now() / 1000);
