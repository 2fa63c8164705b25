// For retry-empty: the client gets nothing of a reply until it has an answer or a call, so that another can take its place.
import { REPLY_SHAPES } from "../../apis/shapes.js";
import type { Reply } from "../../core/reply.js";
import type { Api } from "../../core/request.js";
import type { WireMessage } from "../../util/wire.js";
import { readAsFinished } from "../replies.js";
import { type Decide, MAX_SILENCE_MS, NOTHING, type Rewriter, type RewriteSummary } from "./edits.js";
import { FrameSplitter } from "./frames.js";
import { WithholdingRewriter } from "./withholding.js";

export const MAX_RETRIES = 2;

/** A reply that a token limit cut off would be cut off again. */
export const isEmptyReply = ({ content, calls, finishReason }: Reply): boolean =>
  content.trim() === "" && calls.length === 0 && (finishReason === "stop" || finishReason === "tool_calls");

export class RetryingRewriter extends WithholdingRewriter {
  /** Absent unless the server streams. */
  readonly #splitter: FrameSplitter | undefined;
  /** What the server has sent, until that shows an answer or a call. */
  #served: Buffer[] | undefined = [];
  #wroteAt = performance.now();

  constructor(
    readonly api: Api,
    readonly headers: WireMessage["headers"],
    inner?: Rewriter,
  ) {
    super(inner);
    const { frames } = REPLY_SHAPES[api];
    if (frames.isStream(headers)) this.#splitter = new FrameSplitter(frames);
  }

  override push(chunk: Buffer): Buffer {
    super.push(chunk);
    this.#served?.push(chunk);
    if (this.#served && !this.#showsSubstance(chunk)) return this.#fillSilence();
    this.#served = undefined;
    return Buffer.concat(this.due.splice(0));
  }

  protected override async findReasonToWithhold(decide: Decide): Promise<RewriteSummary["withheld"]> {
    if (!this.#served || !this.#isEmpty(Buffer.concat(this.#served))) return undefined;
    // A repair may find a call in it. A reply that broke off gets no verdict.
    const verdict = await decide();
    return verdict && !verdict.repaired ? "empty" : undefined;
  }

  #showsSubstance(chunk: Buffer): boolean {
    const gists = (this.#splitter?.push(chunk) ?? []).map(({ event }) =>
      REPLY_SHAPES[this.api].readEvent(event),
    );
    return gists.some(({ content, calls }) => calls || content?.trim());
  }

  #isEmpty(body: Buffer): boolean {
    const attempt = readAsFinished(this.api, { status: 200, headers: this.headers, body });
    const { reply, failure, declined, builtInCalls } = attempt;
    // A refusal is an answer, and a tool that the server runs itself would run again.
    return !failure && !declined && !builtInCalls && Boolean(reply && isEmptyReply(reply));
  }

  #fillSilence(): Buffer {
    if (!this.#splitter || performance.now() - this.#wroteAt < MAX_SILENCE_MS) return NOTHING;
    this.#wroteAt = performance.now();
    return Buffer.from(this.#splitter.frames.filler);
  }
}
