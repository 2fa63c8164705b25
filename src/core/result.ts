import type { Json } from "../util/json.js";
import type { Change } from "./adapters.js";
import type { Detail } from "./detail.js";
import type { Expectation } from "./expectation.js";
import type { Params, Remedy } from "./fault.js";
import type { Failure } from "./observation.js";
import type { Quote } from "./quote.js";
import type { Span } from "./reading.js";
import type { AssistantMessage } from "./reply.js";
import type { Usage } from "./usage.js";

export const RESULTS_VERSION = 1;

export const STATUSES = ["fail", "error", "blocked", "skip", "pass"] as const;
export type Status = (typeof STATUSES)[number];
export type Severity = "error" | "warning";
/** What a user can set a rule to. */
export const LEVELS = ["off", "warning", "error"] as const;
export type Level = (typeof LEVELS)[number];
export type Layer = "client" | "template" | "model" | "server" | "unknown";

export const hasVerdict = (status?: Status): boolean => status === "pass" || status === "fail";

/** One place where two replies part. A side that lacks the value is left out. */
export interface Difference {
  /** Such as `tool_calls[0].arguments.text`. */
  path: string;
  expected?: Json;
  actual?: Json;
  /** For two strings: the first character that differs. */
  offset?: number;
  /** `expected` is no value, but a matcher in words. */
  matcher?: boolean;
}

export interface Finding {
  rule: string;
  severity: Severity;
  layer: Layer;
  /** The kind of fault within its rule. Results that an early release stored lack this and the next three. */
  code?: string;
  /** The values from which `message` is written. */
  params?: Params;
  /** What may be done about it. `next` says the same in words. */
  remedies?: Remedy[];
  /** The same for one fault in another case or on another build, and different for another fault. */
  fingerprint?: string;
  message: string;
  evidence: {
    differences?: Difference[];
    quotes?: Quote[];
    /** The place of the fault in the raw output. */
    offset?: number;
  };
  /** What to do about it, or how to learn more. */
  next?: string;
  /** The modes of the attempts that show it. */
  attempts?: string[];
  /** The case lists this rule under `expect.findings`. */
  expected?: boolean;
  /** The baseline lists it. */
  known?: boolean;
  /** On a live run: it is the model's poor choice, not a fault of the protocol. */
  choice?: boolean;
  /** The finding, in this result or an earlier one of its conversation, of which this is a consequence. */
  caused_by?: { case: string; rule: string };
  /** On a warning: the rules of this result's errors that may follow from it. */
  may_cause?: string[];
}

export const fingerprintOf = ({
  fingerprint,
  rule,
  layer,
}: Pick<Finding, "fingerprint" | "rule" | "layer">): string => fingerprint ?? `${rule}/${layer}`;

export interface AttemptResult {
  mode: string;
  reply: AssistantMessage | null;
  finish_reason: string | null;
  /** Only where it is not the result's `raw`. */
  raw?: string | null;
  error?: Failure;
  /** Only where it is not the result's `expected`: matchers are replaced by the values that fit them. */
  expected?: Expectation;
}

/** The verdict on one case or exchange on one target, as `--json` writes it. */
export interface Result {
  case: string;
  target: string;
  status: Status;
  /** Why it was skipped or blocked or could not run, or a note on a verdict. */
  reason?: string;
  title?: string;
  tags: string[];
  source?: string;
  file: string;
  /** For an exchange: the id of its conversation's first exchange, and its own place in that. */
  conversation?: string;
  turn?: number;
  usage?: Usage;
  /** For an exchange: what the proxy changed. The rest of the result is about what the server got and answered. */
  changes?: Change[];
  format: string | null;
  findings: Finding[];
  raw: string | null;
  /** The reference parser's reading of `raw`. */
  spans?: Span[];
  /** Where in `raw` the grammar refused a token. */
  blocked_at?: number;
  expected?: Expectation;
  expected_from?: "case" | "reference";
  reply: AssistantMessage | null;
  attempts: AttemptResult[];
  /** Against a baseline: a failure that it lacks, one that it lists, a pass where it lists a failure, or no verdict where it lists a pass. */
  baseline?: "new" | "known" | "fixed" | "lost";
  /** The rules that the baseline lists for it, and that no longer fail it. */
  fixed?: string[];
  /** The rules that the baseline lists for it, where it now has no verdict. */
  unchecked?: string[];
  /** For a live run: how often the model did as the case expects. */
  rate?: Rate;
  detail?: Detail;
}

/** `low` and `high` bound the share of passes with 95% confidence. */
export interface Rate {
  passed: number;
  runs: number;
  low: number;
  high: number;
}

/** What a server says that it is. */
export interface EngineIdentity {
  /** Such as `llama.cpp`. */
  name: string;
  /** Left out where the server does not know it. */
  version?: string;
  commit?: string;
}

/** One column of a run. */
export interface Column {
  label: string;
  /** The flags of `conform run` that give this column again. None for `reference` and `recorded`. */
  args: string[];
  engine?: EngineIdentity;
}

/** One of `count` parts of a run, from 1. Subjects are dealt out in turn, so that the parts take equally long. */
export interface Shard {
  index: number;
  count: number;
  /** A digest of what the whole run covers, which all its shards share. */
  of?: string;
}
