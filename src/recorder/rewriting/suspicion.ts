// Whether a reply may have to change, judged from as much of it as has arrived.
import type { EventGist } from "../../apis/reply-shape.js";
import { type CallOpeners, CallStart } from "../repair/call-start.js";
import { MarkerStart } from "../repair/marker-start.js";

export interface Watched {
  /** For repair. */
  openers?: CallOpeners;
  tools: string[];
  expectsRawOutput: boolean;
  /** For rename-parameters: a call's arguments may have to get their names back. */
  renames: boolean;
}

const NO_OPENERS: CallOpeners = { all: [], weak: [], markers: [] };

export class Suspicion {
  readonly #inContent: CallStart;
  readonly #inReasoning: CallStart;
  readonly #marker: MarkerStart | undefined;
  /** An answer settles that whatever the reasoning held was a draft. */
  #answered = false;
  #serverCalled = false;
  #parseFailed = false;

  constructor(readonly watched: Watched) {
    const { openers = NO_OPENERS, tools, expectsRawOutput } = watched;
    this.#inContent = new CallStart(openers, tools);
    this.#inReasoning = new CallStart(openers, tools);
    this.#marker = expectsRawOutput ? new MarkerStart(openers.markers) : undefined;
  }

  /** Only the evidence can decide. */
  get found(): boolean {
    const { expectsRawOutput, renames } = this.watched;
    if (this.#serverCalled) return expectsRawOutput || renames;
    if (this.#parseFailed) return expectsRawOutput;
    return this.#callStart.found || (this.#marker?.found ?? false);
  }

  /** What has last arrived may have to change. */
  get holds(): boolean {
    if (this.#serverCalled || this.#parseFailed) return this.found;
    return this.#callStart.heldLength > 0 || (this.#marker?.heldLength ?? 0) > 0;
  }

  add({ content = "", reasoning = "", calls = false }: EventGist): void {
    this.#serverCalled ||= calls;
    this.#answered ||= content.trim() !== "";
    this.#inContent.add(content);
    this.#inReasoning.add(reasoning);
    this.#marker?.add(content);
  }

  addParseError(): void {
    this.#parseFailed = true;
  }

  /** Of the field in which a call would be repaired, if the reply ended here. */
  get #callStart(): CallStart {
    return this.#answered ? this.#inContent : this.#inReasoning;
  }
}
