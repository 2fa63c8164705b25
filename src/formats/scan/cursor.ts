import type { Field } from "../../core/expectation.js";
import { MAX_NESTING } from "../../core/nesting.js";
import type { ParseEvent } from "../../core/reading.js";
import type { ToolCall } from "../../core/reply.js";
import { Input, type Scan } from "./input.js";

export type { Scan } from "./input.js";

/** Thrown by a scanner when the text is not what its format needs, and caught by `attempt`. */
export class Mismatch {
  constructor(
    readonly offset: number,
    readonly message: string,
    /** The output ended where more was needed. */
    readonly cutOff = false,
  ) {}
}

/** A limit of ours, and so no fault of the output. */
export class NestingLimit extends Mismatch {
  constructor(offset: number) {
    super(offset, `the value is nested over ${MAX_NESTING} levels deep`);
  }
}

interface Mark {
  offset: number;
  labelled: number;
  events: number;
}

/** The input, and the events that a parser writes about it. */
export class Cursor extends Input {
  #events: ParseEvent[] = [];
  #drained = 0;
  /** Text before this offset has its span. What is read beyond it waits for a label. */
  #labelled = 0;
  /** Where each open attempt began, outermost first. Events after the first may yet be taken back. */
  #attempts: Mark[] = [];
  /** A block that breaks after a complete call keeps that call. */
  #afterLastCall: Mark | undefined;

  /** Set once the text can only be meant as a call, where its opener alone did not show that. */
  surelyCall = false;
  /** The first character of the content, once there is one. */
  contentStart = "";
  /** How far the last failed attempt had read. */
  farthest = 0;

  /** Hands over the events that can no longer change. */
  drain(): ParseEvent[] {
    const settled = this.#events.splice(0, (this.#attempts[0]?.events ?? Infinity) - this.#drained);
    this.#drained += settled.length;
    return settled;
  }

  /** Gives a span to the text that was read since the last one, up to `end`. */
  label(type: "marker" | "name" | "argument", end = this.offset): void {
    if (end > this.#labelled) this.#events.push({ type, start: this.#labelled, end });
    this.#labelled = end;
  }

  /** Gives a span to `text`, which must be the next unlabelled text. */
  say(type: "content" | "reasoning", text: string): void {
    if (text) this.#events.push({ type, text, start: this.#labelled, end: this.#labelled + text.length });
    this.#labelled += text.length;
    if (type === "content") this.contentStart ||= text.trimStart().charAt(0);
  }

  call(call: ToolCall, offset: number): void {
    this.#events.push({ type: "call", offset, call });
    this.#afterLastCall = this.#mark();
  }

  /** Notes a departure from the format that leaves the meaning clear. */
  slip(message: string, offset = this.offset): void {
    this.#events.push({ type: "malformed", offset, message, intentClear: true });
  }

  /** Notes a departure from the format that leaves the meaning in doubt. */
  fault(mismatch: Mismatch): void {
    const { offset, message } = mismatch;
    const limit = mismatch instanceof NestingLimit && { pastLimit: true };
    this.#events.push({ type: "malformed", offset, message, intentClear: false, ...limit });
  }

  ambiguous(message: string, fields: Field[], offset = this.offset): void {
    this.#events.push({ type: "ambiguous", offset, message, fields });
  }

  *fail(wanted: string): Scan<never> {
    const ended = yield* this.atEnd();
    throw new Mismatch(this.offset, ended ? `the output ends before ${wanted}` : `expected ${wanted}`, ended);
  }

  /** Reads one of the markers, if it is next. */
  *accept(...markers: string[]): Scan<string | undefined> {
    const marker = yield* this.take(...markers);
    if (marker !== undefined) this.label("marker");
    return marker;
  }

  *expect(...markers: string[]): Scan<string> {
    return (yield* this.accept(...markers)) ?? (yield* this.fail(markers.join(" or ")));
  }

  /** Reads whitespace that only lays out markers. */
  *layout(): Scan {
    yield* this.whitespace();
    this.label("marker");
  }

  /**
   * Runs a scanner that may turn out not to fit. If it does not, the cursor goes back to where it was,
   * or with `keepCalls` to the end of the last complete call.
   */
  *attempt(scan: Scan<unknown>, { keepCalls = false } = {}): Scan<Mismatch | undefined> {
    const start = this.#beginAttempt();
    try {
      yield* scan;
      return undefined;
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      const kept = this.#afterLastCall;
      const mark = keepCalls && kept && kept.offset > start.offset ? kept : start;
      this.farthest = this.offset;
      this.#restore(mark);
      this.#afterLastCall = undefined;
      return error;
    } finally {
      this.#endAttempt();
    }
  }

  /** Runs a scanner, and goes back if its result shows that the text must be read in another way. */
  *rewindIf<T>(scan: Scan<T>, mustReadAgain: (result: T) => boolean): Scan<T> {
    const afterLastCall = this.#afterLastCall;
    const start = this.#beginAttempt();
    try {
      const result = yield* scan;
      if (mustReadAgain(result)) {
        this.#restore(start);
        this.#afterLastCall = afterLastCall;
      }
      return result;
    } finally {
      this.#endAttempt();
    }
  }

  #beginAttempt(): Mark {
    const start = this.#mark();
    this.#attempts.push(start);
    this.retain = true;
    return start;
  }

  #endAttempt(): void {
    this.#attempts.pop();
    this.retain = this.#attempts.length > 0;
  }

  #restore(mark: Mark): void {
    this.rewind(mark.offset);
    this.#labelled = mark.labelled;
    this.#events.length = mark.events - this.#drained;
  }

  #mark(): Mark {
    return { offset: this.offset, labelled: this.#labelled, events: this.#drained + this.#events.length };
  }
}
