import type { JsonObject } from "../util/json.js";
import type { Transfer, WireMessage, WireResponse } from "../util/wire.js";
import type { Change } from "./adapters.js";
import type { Rebuilt } from "./rebuilt.js";
import type { ToolCall } from "./reply.js";
import type { Api } from "./request.js";

/** What a server says of itself, in a form that only its engine reads, and the parsing flags it was started with, where those are known. */
export interface ServerFacts {
  props: JsonObject;
  args?: string[];
}

export interface RawOutput {
  /** Without the end-of-turn token. */
  text: string;
  /** Where it came from: `log`, `verbose` or `slots`. */
  source: string;
  /** The token ids as generated, the end-of-turn token included. */
  tokens?: number[];
  /** Special tokens in `text` that the server dropped before its parser saw them. */
  vanished?: string[];
  /** The stop string of the request that ended it. `text` does not hold it. */
  stop?: string;
  /** The model ended it, with its end-of-turn token. */
  eos?: boolean;
  /** The server crashed or gave up before the model had finished. */
  unfinished?: boolean;
}

export const REPAIRED_FAULTS = ["call-left", "arguments-altered", "marker-leak", "parse-error"] as const;

export interface Repair {
  /** Older recordings lack it, and have only `call-left`. */
  fault?: (typeof REPAIRED_FAULTS)[number];
  /** For `call-left`: the field in which the server left the calls, and where in it they begin. */
  field?: "content" | "reasoning_content";
  offset?: number;
  /** All the calls that the client got. */
  calls: ToolCall[];
}

/** What is learnt about an exchange from beside the wire, often after it has ended. */
export interface SideEvidence {
  /** The id of the engine that answered. Absent in older recordings, and where the server could not be asked. */
  engine?: string;
  server?: ServerFacts;
  prompt?: string;
  /** The JSON of the chat request that the server made of a request in another API. */
  converted?: string;
  /** The length of the prompt of a failed reply, by which a log can be searched for it later. */
  promptTokens?: number;
  raw?: RawOutput;
  /** Why there is no raw output, and what would get it. */
  rawMissing?: string;
  /** What the server logged when it could not parse its own grammar. */
  grammarError?: string;
  /** What `--repair` gave the client. */
  repair?: Repair;
  /** What the client got, where a repair or an adapter changed the server's reply. It has no `chunks`. */
  clientResponse?: WireResponse;
  /** The changes to the reply, beside `repair`. */
  replyChanges?: Change[];
  /** The client got nothing of this reply. It got that of a second request, which an adapter made. */
  withheld?: boolean;
  /** The server also got the fields of `--ask-raw`, and the client got the reply without what they added. */
  askedRaw?: boolean;
}

export interface WireExchange extends Transfer {
  startedAt: string;
  method: string;
  path: string;
  /** Only where the path does not tell, in another tool's file. */
  api?: Api;
  /** What the server got. */
  request: WireMessage;
  /** What the client sent, where adapters changed it, and how they did. */
  clientRequest?: WireMessage;
  changes?: Change[];
  /** This body was past the limit on size. It was forwarded, and is empty here, as is the reply to such a request. */
  oversized?: "request" | "response";
  /** Why another tool's file does not hold it as it was sent, so that it cannot be judged. */
  unreadable?: string;
  /** It was not captured, but put together from an agent's log or a pasted text. */
  rebuilt?: Rebuilt;
}

export interface Exchange extends WireExchange, SideEvidence {
  id: string;
  /** As printed while recording; `conform promote --exchange` takes it. */
  number: number;
  /** The declarations of the formats that the recorder was given. */
  declaredFormats?: object[];
}
