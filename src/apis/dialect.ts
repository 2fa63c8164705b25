import type { Attempt } from "../core/observation.js";
import type { Api } from "../core/request.js";
import type { JsonObject } from "../util/json.js";
import type { Transfer } from "../util/wire.js";
import type { Decoded } from "./decoder.js";
import type { RequestEdits } from "./request-edits.js";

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
  /** What a request on this route is for, if it asks for no reply. */
  explainOtherPurpose?(request: JsonObject): string | undefined;
  edits: RequestEdits;
  /** Whether a client needs an id on each call of this reply, to send its result. */
  callsHaveIds(attempt: Attempt): boolean;
  /** Never throws: whatever cannot be read becomes the attempt's failure. `request` may be in either shape. */
  decodeReply(transfer: Transfer, request: JsonObject): Decoded;
}
