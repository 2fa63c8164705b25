// Passes a stream's events on at once, except those that a repair may have to change.
import { errorMessage } from "../../apis/decoder.js";
import type { EventGist, RepairedReply, ReplyFilter, ReplyShape } from "../../apis/reply-shape.js";
import type { JsonObject } from "../../util/json.js";
import { type Decide, isParseError, MAX_SILENCE_MS, type Rewriter, type RewriteSummary } from "./edits.js";
import { type Frame, FrameSplitter, rewriteFrame } from "./frames.js";
import type { Suspicion } from "./suspicion.js";

type ReadFrame = Frame & { gist: EventGist };

export class StreamRewriter implements Rewriter {
  readonly #splitter: FrameSplitter;
  readonly #held: ReadFrame[] = [];
  readonly #sent: JsonObject[] = [];
  /** What the client has had. */
  readonly #given = { content: "", reasoning: "", calls: false };
  #repaired = false;
  #wroteAt = performance.now();

  constructor(
    readonly shape: ReplyShape,
    readonly request: JsonObject,
    readonly suspicion?: Suspicion,
    readonly filter?: ReplyFilter,
  ) {
    this.#splitter = new FrameSplitter(shape.frames);
  }

  get outcome(): RewriteSummary {
    const { restored = [], completed } = this.filter ?? {};
    return { repaired: this.#repaired, restored: [...restored], completed };
  }

  push(chunk: Buffer): Buffer {
    let released = "";
    for (const arrived of this.#splitter.push(chunk)) {
      const frame = this.#examine(arrived);
      this.#held.push(frame);
      this.suspicion?.add(frame.gist);
      const opensText = frame.gist.opens && !frame.gist.calls;
      if (!this.suspicion || !(this.suspicion.holds || opensText)) released += this.#release();
    }
    if (!released && performance.now() - this.#wroteAt > MAX_SILENCE_MS) released = this.shape.frames.filler;
    if (released) this.#wroteAt = performance.now();
    return Buffer.from(released, "latin1");
  }

  async end(decide: Decide): Promise<Buffer> {
    const verdict = this.suspicion?.found ? await decide() : undefined;
    const ending = verdict?.repaired && this.finishWith(verdict.repaired);
    return ending ?? Buffer.from(this.#release() + this.#splitter.partial, "latin1");
  }

  /** The rest of a stream that gives this reply. Undefined if the client has had something else. */
  finishWith(reply: RepairedReply): Buffer | undefined {
    const { content, reasoning, calls } = this.#given;
    if (calls || !reply.content.startsWith(content) || !reply.reasoning.startsWith(reasoning))
      return undefined;
    const events = this.shape.finishStream({
      reply,
      rest: {
        content: reply.content.slice(content.length),
        reasoning: reply.reasoning.slice(reasoning.length),
      },
      sent: this.#sent,
      held: this.#held.splice(0).map(({ event }) => event),
      request: this.request,
    });
    this.#repaired = true;
    const { write, end } = this.shape.frames;
    const filtered = events.flatMap((event) => this.filter?.event(event) ?? [event]);
    return Buffer.from(filtered.map(write).join("") + end);
  }

  #examine(frame: Frame): ReadFrame {
    const { name, data, event } = frame;
    const isError = event.error || name === "error" || event.type === "error";
    if (isError && isParseError({ kind: "stream", message: errorMessage(data) }))
      this.suspicion?.addParseError();
    return { ...frame, gist: this.shape.readEvent(event) };
  }

  #release(): string {
    const frames = this.#held.splice(0);
    for (const { event, gist } of frames) {
      this.#sent.push(event);
      this.#given.content += gist.content ?? "";
      this.#given.reasoning += gist.reasoning ?? "";
      this.#given.calls ||= gist.calls ?? false;
    }
    return frames
      .map((frame) =>
        rewriteFrame(this.shape.frames, frame, this.filter?.event(frame.event) ?? [frame.event]),
      )
      .join("");
  }
}
