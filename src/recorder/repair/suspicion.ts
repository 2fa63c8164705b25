// Whether a reply may need a repair, judged from as much of it as has arrived.
import type { EventGist } from "../../apis/reply-shape.js";
import { type CallOpeners, CallStart } from "./call-start.js";
import { MarkerStart } from "./marker-start.js";

export class Suspicion {
  readonly #inContent: CallStart;
  readonly #inReasoning: CallStart;
  readonly #marker: MarkerStart | undefined;
  /** An answer settles that whatever the reasoning held was a draft. */
  #answered = false;
  #serverCalled = false;
  #parseFailed = false;

  constructor(
    openers: CallOpeners,
    tools: string[],
    readonly expectsRawOutput: boolean,
  ) {
    this.#inContent = new CallStart(openers, tools);
    this.#inReasoning = new CallStart(openers, tools);
    this.#marker = expectsRawOutput ? new MarkerStart(openers) : undefined;
  }

  /** Only the evidence can decide. */
  get found(): boolean {
    if (this.#serverCalled || this.#parseFailed) return this.expectsRawOutput;
    return this.#callStart.found || (this.#marker?.found ?? false);
  }

  /** What has last arrived may have to change. */
  get holds(): boolean {
    if (this.#serverCalled || this.#parseFailed) return this.expectsRawOutput;
    return this.#callStart.holds || (this.#marker?.heldLength ?? 0) > 0;
  }

  add({ content = "", reasoning = "", calls = false }: EventGist): this {
    this.#serverCalled ||= calls;
    this.#answered ||= content.trim() !== "";
    this.#inContent.add(content);
    this.#inReasoning.add(reasoning);
    this.#marker?.add(content);
    return this;
  }

  addParseError(): void {
    this.#parseFailed = true;
  }

  /** Of the field in which a call would be repaired, if the reply ended here. */
  get #callStart(): CallStart {
    return this.#answered ? this.#inContent : this.#inReasoning;
  }
}
