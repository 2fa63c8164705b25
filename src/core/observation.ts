import type { JsonObject } from "../util/json.js";
import type { Culprit } from "./culprit.js";
import type { EngineTraits } from "./engine-traits.js";
import type { Advice, Fault } from "./fault.js";
import type { Quote } from "./quote.js";
import type { Rebuilt } from "./rebuilt.js";
import type { Reply } from "./reply.js";

/** The server gave an error in place of a reply, or in the middle of one. */
export interface Failure {
  kind: "status" | "stream" | "connection" | "body" | "parser";
  status?: number;
  message: string;
  /** The member of the request that the error names. */
  param?: string;
  /** The connection broke, and the client may have done that as well as the server. */
  sideUnknown?: boolean;
}

/** A missing key, a wrong address or a used-up quota says nothing about the request. */
const SET_UP_STATUSES = [401, 402, 403, 404, 407, 429];

export const isSetUpStatus = (status: number | undefined): boolean =>
  status !== undefined && (SET_UP_STATUSES.includes(status) || (status >= 300 && status < 400));

/** These words say nothing of the request. The status alone does not tell, since gateways give 503 for any error. */
const NOT_READY = /^(?:(?:llm server )?loading model|server (?:is )?busy|no slot available)\b/i;

export const saysNotReady = (message: string): boolean => NOT_READY.test(message);

export type BreachRule =
  "arguments-not-string" | "delta-index" | "delta-name-repeated" | "endpoint-dialect" | "stream-unterminated";

/** A fault in the framing of a reply, which the assembled reply no longer shows. */
export interface Breach {
  rule: BreachRule;
  fault: Fault;
  at: Quote;
  /** Only some clients mind. */
  minor?: boolean;
  /** A way round it. */
  advice?: Advice;
}

/** One event of a stream, and how much of the final reply had arrived with it. */
export interface StreamStep {
  /** Since the request began. */
  ms: number;
  event?: string;
  data: string;
  content: number;
  reasoning: number;
  /** For each call so far, the length of its arguments. */
  calls: number[];
  /** And that of its name. Results that an early release stored lack this. */
  names?: number[];
  /** It came after the event at which the reply failed, and so adds nothing. */
  unread?: boolean;
}

/** One run of a request on a target. */
export interface Attempt {
  /** `whole`, `streamed` or `chunked`. */
  mode: string;
  /** What sets it apart from others of its mode, such as `in pieces` or `run 2`. */
  variant?: string;
  /** It is one of several choices in a reply, and not the first, which the subject describes. */
  laterChoice?: boolean;
  /** As much as arrived. */
  reply: Reply | null;
  failure?: Failure;
  /** The client or the recorder left before the reply had ended. */
  aborted?: boolean;
  /** What another tool's file says of that, where it does not tell who left. */
  abortCause?: string;
  /** Its JSON is past the limit on nesting, and was not read. */
  tooDeep?: boolean;
  breaches?: Breach[];
  steps?: StreamStep[];
  /** The call came as the legacy `function_call`, which has no id. */
  legacyCall?: boolean;
  /** It calls a tool that the API itself defines, which is not among the reply's calls. */
  builtInCalls?: boolean;
  /** The id by which a later request can continue it. */
  replyId?: string;
  /** The length of the prompt, by the server's own count. */
  promptTokens?: number;
  /** Those of the prompt's tokens that came from the server's cache. */
  cachedTokens?: number;
  /** How long the server took over the rest of them. */
  promptMs?: number;
  completionTokens?: number;
  /** Those of them that the server declares as reasoning, which it need not show. */
  reasoningTokens?: number;
  /** The reply itself says that a full context ended it. */
  contextFull?: boolean;
  /** Its content is the model's refusal to answer, which no format applies to. */
  declined?: boolean;
  /** It reached this token limit, and so counts as cut short, though the server did not say so. */
  unreportedLimit?: number;
  /** The stop string of the request that is known to have ended the output. `raw` does not hold it. */
  stopString?: string;
  /** The model is known to have ended the turn itself. */
  endedByModel?: boolean;
  /** What the server logged when it could not parse its own grammar. */
  grammarError?: string;
  raw?: string;
  /** The server crashed or gave up in the middle of `raw`, so its end is neither the model's doing nor a limit's. */
  rawUnfinished?: boolean;
  /** Special tokens in `raw` that the server dropped before its parser saw them. */
  vanished?: string[];
  prompt?: string;
  /** The chat request that the server made of a request in another API, where its log showed that. */
  converted?: JsonObject;
}

/** The name by which results refer to an attempt. */
export const attemptName = ({ mode, variant }: Pick<Attempt, "mode" | "variant">): string =>
  variant ? `${mode}, ${variant}` : mode;

/** The place where the server's grammar would not let the puppet go on with its script. */
export interface Refusal {
  offset: number;
  /** The refused token, or "" for the end of the turn. */
  token: string;
  /** The token that was written in its place, or "" for the end of the turn. */
  instead: string;
  /** Nothing but closing markers was left to say. */
  onlyClosingLeft: boolean;
}

export type Respelling = "whitespace" | "literal" | "key-order" | "no-closer";

/** The grammar refused output that the template itself writes. */
export interface FormatRefusal {
  /** The output as the template writes it, and the place in it. */
  output: string;
  offset: number;
  /** What was written from there on, in place of the output. "" is the end of the turn. */
  demanded: string;
  /** Set where the grammar took another spelling of the same reply. The attempts are of that spelling. */
  respelling?: Respelling;
}

/** A part of a request whose words do not change the server's count of the prompt's tokens. */
export interface LostPart {
  kind: "instructions" | "argument" | "result" | "reasoning" | "tools" | "tool" | "parameter" | "description";
  /** Its place in the request, in the shape of the chat API. */
  path: string;
  /** That of its role, its tool, or its parameter as `tool.parameter`. */
  name: string;
  /** That of its call. */
  id?: string;
}

export interface Observed {
  /** Who wrote the raw output: the case's `output`, or a model. */
  author: "script" | "model";
  /** Whose parser made the replies. */
  parser: "server" | "plug-in" | "reference";
  /** The make of that server. */
  engine: EngineTraits;
  /** The model was asked for this run, and may answer otherwise next time. */
  live?: boolean;
  attempts: Attempt[];
  /** The server's parsing flags, where they are known. */
  serverArgs?: readonly string[];
  /** How many tokens a prompt and its reply may have together, where that is known. */
  contextSize?: number;
  /** Why the context of the user's server leaves an agent no room to work, though this request went through. */
  lackOfRoom?: Fault;
  /** The parts of a refused request that were found, by trying it without them, to cause the refusal. */
  culprits?: Culprit[];
  /** The chat template in use, where it is known. */
  template?: string;
  /** For a derived format: whether the template writes the output in just that way, where the target has tried that. */
  isTemplatesOwn?: boolean;
  /** The subject was given a plain answer, or a model was stopped at once. Only its request and its prompt can be judged. */
  requestOnly?: boolean;
  /** What an audit by counting found, where the prompt itself is not known. */
  lostParts?: LostPart[];
  /** What could not be checked and must hold, as a clause that can follow "if". */
  presumes?: string;
  /** Why some of the attempts could not be run. */
  unfinished?: string;
  rebuilt?: Rebuilt;
  refusal?: Refusal;
  formatRefusal?: FormatRefusal;
  note?: string;
}

export interface Skipped {
  skipped: string;
  /** The server does not have the request's API at all. */
  lacksRoute?: boolean;
}

export type Observation = Observed | Skipped;
