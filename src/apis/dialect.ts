import type { Transfer } from "../model/exchange.js";
import type { JsonObject } from "../model/json.js";
import type { Quote } from "../model/quote.js";
import type { Api } from "../model/request.js";
import type { Decoded } from "./decoder.js";

/** Something of a request that may not survive llama-server's conversion to chat. */
export interface Loss {
  /** What the server does, as the rest of a sentence. */
  what: string;
  at: Quote;
  /** It changes the order of the messages, which a template may refuse. */
  reorders?: boolean;
  /** It is of an image, which the puppet never sends. */
  ofMedia?: boolean;
  /** Whether the chat request that a server really made has this loss. */
  showsIn(converted: JsonObject): boolean;
}

/** What an API calls the things that findings speak of. */
export interface Terms {
  finishReason: string;
  stop: string;
  tool_calls: string;
  length: string;
  /** Where a client sends reasoning back. */
  reasoning: string;
}

/** One of the HTTP APIs through which a client can ask for a reply. */
export interface Dialect {
  api: Api;
  path: string;
  /** Matches its path under any prefix. */
  route: RegExp;
  terms: Terms;
  /** What its servers want beside a bearer token. */
  headers?(key: string | undefined): Record<string, string>;
  /** The chat request that means what the client meant. Rules read this one. */
  meaning(request: JsonObject): JsonObject;
  /** The chat request that build 9222 makes of it. Another build may differ, so its rendering needs a check. */
  toChat(request: JsonObject): JsonObject;
  /** Where those two differ in what the model gets to see. */
  losses(request: JsonObject): Loss[];
  /** Never throws: whatever cannot be read becomes the attempt's failure. `request` may be in either shape. */
  decodeReply(transfer: Transfer, request: JsonObject): Decoded;
}
