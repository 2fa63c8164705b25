// What may be done to one reply, and what was done.
import type { RepairedReply } from "../../apis/reply-shape.js";
import type { ToolOrigins } from "../../apis/request-shape.js";
import type { Change } from "../../core/adapters.js";
import type { Failure } from "../../core/observation.js";
import type { Api } from "../../core/request.js";
import type { RawOutputRequest } from "../../engines/engine.js";
import { ENGINES } from "../../engines/registry.js";
import type { CallOpeners } from "../repair/call-start.js";

/** A long reply takes minutes to write, and clients give up on a connection that stays silent. */
export const MAX_SILENCE_MS = 10_000;

export const NOTHING = Buffer.alloc(0);

/** Plain data, so that it can be passed to the thread that forwards. */
export interface RepairSettings {
  openers: CallOpeners;
  /** Without the raw output only a call that was left in the text is repaired, so nothing else is held back. */
  expectsRawOutput: boolean;
}

export interface ReplyEdits {
  api: Api;
  status: number;
  repair?: RepairSettings;
  /** For flatten-tools. */
  origins?: ToolOrigins;
  /** For rename-parameters. */
  renames?: boolean;
  /** For retry-empty: the same request may be sent again. */
  mayRetry?: boolean;
  /** For tools-before-format: another request may take this one's place. */
  mayAskAgain?: boolean;
  /** For --ask-raw: the request got these fields. */
  asked?: RawOutputRequest;
}

/** What the main thread makes of an exchange, once its evidence is in. */
export interface Verdict {
  /** What the client is to get in place of the server's reply. */
  repaired?: RepairedReply;
  /** What an adapter has changed in that. */
  changes?: Change[];
  askAgain?: boolean;
}

export type Decide = () => Promise<Verdict | undefined>;

export interface RewriteSummary {
  /** The client got the repaired reply. */
  repaired?: boolean;
  /** The client got nothing of this reply, and gets that of another request. This is why. */
  withheld?: "format" | "empty";
  restored?: string[];
  completed?: boolean;
  askedRaw?: boolean;
}

export interface Rewriter {
  /** These replace the server's. With `holdsHead`, they are known only after `end`. */
  status?: number;
  contentType?: string;
  /** The client must not get the status and the headers before the end. */
  readonly holdsHead?: boolean;
  readonly outcome: RewriteSummary;
  /** Returns what the client may have now. */
  push(chunk: Buffer): Buffer;
  /** Returns the rest. */
  end(decide: Decide): Promise<Buffer>;
}

export const isParseError = (failure: Failure): boolean =>
  ENGINES.some(({ traits }) => traits.classifyError(failure).kind === "output-parse");
