// For retry-empty: the client gets nothing of a reply until it has an answer or a call, so that another can take its place.
import { DIALECTS } from "../../apis/dialects.js";
import { REPLY_SHAPES } from "../../apis/shapes.js";
import type { Reply } from "../../core/reply.js";
import type { Api } from "../../core/request.js";
import type { WireMessage } from "../../util/wire.js";
import { type Decide, MAX_SILENCE_MS, type Rewriter, type RewriteSummary } from "./edits.js";
import { FrameSplitter } from "./frames.js";

export const MAX_RETRIES = 2;
const NOTHING = Buffer.alloc(0);

/** A reply that a token limit cut off would be cut off again. */
export const isEmptyReply = ({ content, calls, finishReason }: Reply): boolean =>
  content.trim() === "" && calls.length === 0 && (finishReason === "stop" || finishReason === "tool_calls");

export class RetryingRewriter implements Rewriter {
  readonly holdsHead = true;
  /** Absent unless the server streams. */
  readonly #splitter: FrameSplitter | undefined;
  /** Until the reply has shown an answer or a call: what the server has sent, and what the client is to get. */
  #held: { served: Buffer[]; due: Buffer[] } | undefined = { served: [], due: [] };
  #withheld = false;
  #wroteAt = performance.now();

  constructor(
    readonly api: Api,
    readonly headers: WireMessage["headers"],
    readonly inner?: Rewriter,
  ) {
    const { frames } = REPLY_SHAPES[api];
    const isStream = headers["content-type"]?.toLowerCase().startsWith(frames.contentType);
    this.#splitter = isStream ? new FrameSplitter(frames) : undefined;
  }

  get status(): number | undefined {
    return this.inner?.status;
  }

  get contentType(): string | undefined {
    return this.inner?.contentType;
  }

  get outcome(): RewriteSummary {
    return this.#withheld ? { withheld: "empty" } : (this.inner?.outcome ?? {});
  }

  push(chunk: Buffer): Buffer {
    const due = this.inner?.push(chunk) ?? chunk;
    const held = this.#held;
    if (!held) return due;
    held.served.push(chunk);
    held.due.push(due);
    if (!this.#showsSubstance(chunk)) return this.#fillSilence();
    this.#held = undefined;
    return Buffer.concat(held.due);
  }

  async end(decide: Decide): Promise<Buffer> {
    const { served, due = [] } = this.#held ?? {};
    if (served && this.#isEmpty(Buffer.concat(served))) {
      // A repair may find a call in it. A reply that broke off gets no verdict.
      const verdict = await decide();
      this.#withheld = verdict !== undefined && verdict.repaired === undefined;
    }
    if (this.#withheld) return NOTHING;
    return Buffer.concat([...due, (await this.inner?.end(decide)) ?? NOTHING]);
  }

  #showsSubstance(chunk: Buffer): boolean {
    const gists = (this.#splitter?.push(chunk) ?? []).map(({ event }) =>
      REPLY_SHAPES[this.api].readEvent(event),
    );
    return gists.some(({ content, calls }) => calls || content?.trim());
  }

  #isEmpty(body: Buffer): boolean {
    const response = { status: 200, headers: this.headers, body, chunks: [] };
    const { attempt } = DIALECTS[this.api].decodeReply({ response, ending: "complete" }, {});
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
