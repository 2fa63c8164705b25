// Follows one field of a reply for a marker that counts. Text is let go as soon as it is certain to be no part of one.
import { CodeTracker } from "../../formats/code-tracker.js";
import { Stops } from "../../formats/scan/input.js";
import { remember } from "../../util/remember.js";

const compiled = new WeakMap<readonly string[], Stops>();

/** A marker counts wherever it stands outside code. */
export class MarkerStart {
  readonly #stops: Stops;
  readonly #code = new CodeTracker();
  /** The text from the first place at which a marker that counts may still begin. */
  protected undecided = "";
  /** One has been seen, so only the end of the reply can decide. */
  found = false;

  constructor(markers: readonly string[]) {
    this.#stops = remember(compiled, markers, () => new Stops(markers));
  }

  /** How many characters at the end of the text so far may have to change, until a marker is `found`. */
  get heldLength(): number {
    return this.undecided.length;
  }

  add(text: string): this {
    if (this.found) return this;
    this.undecided += text;
    for (let match = this.#nextMarker(); match; match = this.#nextMarker()) {
      this.letGo(match.index);
      const counts = this.#code.inCode ? false : this.counts(match[0]);
      this.found = counts === true;
      if (counts !== false) return this;
      this.letGo(1);
    }
    this.letGo(this.#stops.undecidedFrom(this.undecided, 0));
    return this;
  }

  /** For the marker with which `undecided` begins. Undefined while more text must come. */
  protected counts(_marker: string): boolean | undefined {
    return true;
  }

  protected letGo(length: number): void {
    this.#code.add(this.undecided.slice(0, length));
    this.undecided = this.undecided.slice(length);
  }

  #nextMarker(): RegExpExecArray | null {
    return this.#stops.find(this.undecided, 0);
  }
}
