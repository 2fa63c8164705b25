// What may be done to one reply, and what was done.
import type { RepairedReply } from "../../apis/reply-shape.js";
import type { ToolOrigins } from "../../apis/request-shape.js";
import type { Failure } from "../../core/observation.js";
import type { Api } from "../../core/request.js";
import type { RawOutputRequest } from "../../engines/engine.js";
import { ENGINES } from "../../engines/registry.js";
import type { CallOpeners } from "../repair/call-start.js";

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
  /** For tools-before-format: another request may take this one's place. */
  mayAskAgain?: boolean;
  /** For --ask-raw: the request got these fields. */
  asked?: RawOutputRequest;
}

/** What the main thread makes of an exchange, once its evidence is in. */
export interface Verdict {
  repaired?: RepairedReply;
  askAgain?: boolean;
}

export type Decide = () => Promise<Verdict | undefined>;

export interface RewriteSummary {
  /** The client got the repaired reply. */
  repaired?: boolean;
  /** The client got nothing of this reply, and gets that of another request. */
  withheld?: boolean;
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
