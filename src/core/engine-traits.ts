// What the rules may know of a server's make. All of it is neutral: no flag or error text of any engine is here.

import type { Json, JsonObject } from "../util/json.js";
import type { Advice } from "./fault.js";
import type { KnownFault } from "./known-fault.js";
import type { Failure } from "./observation.js";
import type { Quote } from "./quote.js";
import type { Api } from "./request.js";

export type ErrorKind =
  | "set-up"
  | "context-size"
  | "tools-disabled"
  | "unreadable-request"
  | "output-parse"
  | "stream-diff"
  | "schema-grammar"
  | "template-refusal"
  | "template-fault"
  | "other-grammar"
  | "unsupported"
  | "other";

/** What in a request an error is about, where its words tell. */
export type ErrorTopic =
  | "no-user-message"
  | "late-instructions"
  | "instructions"
  | "repeated-role"
  | "unknown-role"
  | "parallel-calls"
  | "call-id"
  | "tool-type"
  | "media"
  | "hidden-method";

export interface ServerError {
  kind: ErrorKind;
  topic?: ErrorTopic;
  /** The member of the request that it names. */
  param?: string;
  /** The sizes that an error of the kind `context-size` states. */
  sizes?: { promptTokens?: number; contextSize?: number };
  /** The server's own parser or grammar failed. Some builds answer that with a 400, which is no refusal. */
  ownFault: boolean;
  /** The part of the message that is worth showing, and where it starts. */
  gist: string;
  gistOffset: number;
  /** The server's own words, without numbers, paths or what it quotes. Absent where the kind says it all. */
  statement?: string;
  /** The model's output, from where the parser gave up. */
  quotedOutput?: string;
}

/** How a server was told to read the model's output, by its settings or by the request. */
export interface ParsingFacts {
  /** Undefined where its settings are not known. */
  keepsReasoningInContent?: boolean;
  thinkingOff: boolean;
  parsesCalls: boolean;
  showsSpecialTokens: boolean;
}

/** Something of a request that may not survive a server's conversion of it to chat. */
export interface Loss {
  code: string;
  /** What the server does, as the rest of a sentence. */
  what: string;
  at: Quote;
  /** It takes away tools that the model should be able to call. */
  losesTools?: boolean;
  /** It changes the order of the messages, which a template may refuse. */
  reorders?: boolean;
  /** It is of an image, which the puppet never sends. */
  ofMedia?: boolean;
  /** Whether the chat request that a server really made has this loss. */
  showsIn(converted: JsonObject): boolean;
}

/** How one version of an engine turns a request of another API into a chat request. Other versions may differ. */
export interface Conversion {
  /** Such as "build 9222". */
  knownOf: string;
  toChat(api: Api, request: JsonObject): JsonObject;
  losses(api: Api, request: JsonObject): Loss[];
}

/** What a rule may want done. Each engine has its own way to do it. */
export type Need =
  | "capture-raw-output"
  | "narrow-down"
  | "enable-tools"
  | "keep-reasoning-in-content"
  | "parse-reasoning"
  | "replace-template"
  | "raise-server-limit"
  | "raise-context"
  | "show-conversion";

export interface SchemaKeyword {
  name: string;
  value: Json | undefined;
  /** 1 in a parameter's own schema, and more in a schema inside that. */
  depth: number;
}

export interface EngineTraits {
  /** As recordings store it. */
  id: string;
  /** What a sentence calls the server. */
  title: string;
  classifyError(failure: Failure): ServerError;
  /** `args` are the server's settings, where they are known. */
  parsingFacts(args: readonly string[] | undefined, request: JsonObject): ParsingFacts;
  /** A rule has neutral words for a need that is left out. */
  advice: Partial<Record<Need, Advice>>;
  knownFaults?: readonly KnownFault[];
  conversion?: Conversion;
  /** Where it reads the reasoning in a chat request's history. Default: `reasoning_content`. */
  reasoningField?: string;
  /** It makes a prompt fit its context by leaving messages out, and does not say so. */
  dropsOldestMessages?: boolean;
  /** It answers 404 on every other API. */
  servesOnlyChat?: boolean;
  /** Unless it is told otherwise, it ends a reply after a few hundred tokens. */
  hasLowTokenLimit?: boolean;
  /** It stops the model at a parse error, so the raw output of such a reply is not known to be whole. */
  stopsAtParseError?: boolean;
  /** How likely a keyword of a tool's schema is to break its grammars: 0 is not at all, 1 perhaps, 2 known to. */
  rateKeyword?(keyword: SchemaKeyword, template?: string): number;
  /** Whether an output is in a format that the server itself imposed on the model. */
  imposedFormat?(output: string): boolean;
}
