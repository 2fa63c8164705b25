// Where in a reply's content a leaked marker may begin, judged from as much as has arrived.
import { CodeTracker } from "../../formats/code-tracker.js";
import { Stops } from "../../formats/scan/input.js";
import type { CallOpeners } from "./call-start.js";

const compiled = new WeakMap<CallOpeners, Stops>();

export class MarkerStart {
  readonly #stops: Stops;
  readonly #code = new CodeTracker();
  #undecided = "";
  /** A marker stands outside code, so only the raw output can decide. */
  found = false;

  constructor(openers: CallOpeners) {
    this.#stops = compiled.get(openers) ?? new Stops(openers.markers);
    compiled.set(openers, this.#stops);
  }

  /** How many characters at the end of the text so far may be part of a marker, until one is `found`. */
  get heldLength(): number {
    return this.#undecided.length;
  }

  add(text: string): this {
    if (this.found) return this;
    this.#undecided += text;
    for (let match = this.#nextMarker(); match; match = this.#nextMarker()) {
      this.#letGo(match.index);
      this.found = !this.#code.inCode;
      if (this.found) return this;
      this.#letGo(1);
    }
    this.#letGo(this.#stops.undecidedFrom(this.#undecided, 0));
    return this;
  }

  #nextMarker(): RegExpExecArray | null {
    return this.#stops.find(this.#undecided, 0);
  }

  #letGo(length: number): void {
    this.#code.add(this.#undecided.slice(0, length));
    this.#undecided = this.#undecided.slice(length);
  }
}
