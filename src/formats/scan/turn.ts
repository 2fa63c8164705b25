// The shape that most formats share: optional thinking, then content with blocks of calls in it.
import { FIELDS } from "../../model/expectation.js";
import { CodeTracker } from "../code-tracker.js";
import type { Format, ParseContext, Thinking } from "../format.js";
import { type Cursor, Mismatch, type Scan } from "./cursor.js";
import { Stops } from "./input.js";

export interface TurnSyntax extends Omit<Format, "read"> {
  /** Reads one block of calls, from its opener on. */
  readCalls(cursor: Cursor, context: ParseContext): Scan;
  /** Openers that also occur in plain text: where no call follows one, nothing is wrong. */
  weakOpeners?: readonly string[];
  /** Markers that only wrap content. */
  wrappers?: readonly string[];
}

class Turn {
  #field: "reasoning" | "content" = "content";
  /** Whitespace that is layout if a marker follows, and text if anything else does. */
  #gap = "";
  #code = new CodeTracker();
  /** Where the last block failed. Not trying the openers before that place keeps time linear. */
  #lastMismatch: Mismatch | undefined;
  #called = false;
  /** Text after calls is worth one remark, not one for each chunk. */
  #strayTextSeen = false;

  constructor(
    readonly syntax: TurnSyntax,
    readonly cursor: Cursor,
    readonly context: ParseContext,
  ) {}

  *read(stops: Stops): Scan {
    const { cursor, syntax } = this;
    yield* this.#start();
    for (;;) {
      const stop = yield* cursor.until(stops, (text) => this.#write(text));
      if (stop === undefined) break;
      if (stop === syntax.thinking?.close) yield* this.#closeThinking(stop);
      else if (syntax.endTokens.includes(stop)) yield* this.#endToken(stop);
      else if (syntax.wrappers?.includes(stop)) yield* this.#wrapper(stop);
      else yield* this.#calls(stop);
    }
    cursor.say(this.#field, this.#gap);
    if (this.#field === "reasoning") this.#leaveThinkingOpen();
  }

  #leaveThinkingOpen(): void {
    const { cursor } = this;
    if (this.#lastMismatch?.offset === cursor.offset) cursor.fault(this.#lastMismatch);
    else if (!this.#called) cursor.slip("the output ends inside the thinking");
    cursor.ambiguous("the thinking never closes", ["reasoning_content", "content"]);
  }

  *#start(): Scan {
    const { thinking } = this.syntax;
    if (!thinking) return;
    this.#gap = yield* this.cursor.whitespace();
    if (!(yield* this.cursor.take(thinking.open)) && !this.context.thinkingOpen) return;
    this.#field = "reasoning";
    if (this.cursor.offset > this.#gap.length) yield* this.#afterMarker();
  }

  #write(text: string): void {
    const body = text.trimEnd();
    if (body) {
      if (this.#called && !this.#strayTextSeen && this.#field === "content") {
        this.#strayTextSeen = true;
        const offset = this.cursor.offset - text.trimStart().length;
        this.cursor.ambiguous("text follows the calls", ["content"], offset);
      }
      this.cursor.say(this.#field, this.#gap + body);
      this.#gap = "";
    }
    this.#gap += text.slice(body.length);
    this.#code.add(text);
  }

  *#asText(stop: string): Scan {
    yield* this.cursor.take(stop);
    this.#write(stop);
  }

  /** Line breaks after a marker are layout. Spaces may be the first line's indentation, so they stay. */
  *#afterMarker(): Scan {
    yield* this.cursor.run(/[\r\n]*/y);
    this.cursor.label("marker");
    this.#gap = "";
  }

  *#closeThinking(stop: string): Scan {
    if (this.#field === "content") {
      if (!this.#code.inCode) this.cursor.slip(`${stop} closes nothing`);
      return yield* this.#asText(stop);
    }
    if (this.#called) this.cursor.ambiguous("a call stands inside the thinking", [...FIELDS]);
    yield* this.#wrapper(stop);
    this.#field = "content";
    this.#code = new CodeTracker();
  }

  *#wrapper(stop: string): Scan {
    yield* this.cursor.take(stop);
    yield* this.#afterMarker();
  }

  /** Raw output has no end token, but text that is pasted from elsewhere often does. */
  *#endToken(stop: string): Scan {
    if (yield* this.cursor.attempt(this.#nothingMore())) yield* this.#asText(stop);
    else this.#gap = "";
  }

  *#nothingMore(): Scan {
    yield* this.cursor.layout();
    yield* this.cursor.accept(...this.syntax.endTokens);
    yield* this.cursor.layout();
    if (!(yield* this.cursor.atEnd())) throw new Mismatch(this.cursor.offset, "text follows");
  }

  /** Calls that end the output were meant to be run, wherever they stand. */
  *#finalCalls(): Scan {
    const { cursor, syntax } = this;
    do {
      yield* syntax.readCalls(cursor, this.context);
      yield* cursor.layout();
    } while (yield* cursor.peek(...syntax.callOpeners));
    yield* this.#nothingMore();
  }

  *#calls(opener: string): Scan {
    const { cursor, syntax } = this;
    const start = cursor.offset;
    if (start < (this.#lastMismatch?.offset ?? 0)) return yield* this.#asText(opener);
    const quoted = this.#code.inCode;
    const inThinking = this.#field === "reasoning";
    const weak = syntax.weakOpeners?.includes(opener);
    const mayBeDraft = quoted || (inThinking && !syntax.thinking?.holdsCalls);
    const mismatch = mayBeDraft
      ? yield* cursor.attempt(this.#finalCalls())
      : yield* cursor.attempt(syntax.readCalls(cursor, this.context), { keepCalls: true });
    if (cursor.offset > start) {
      this.#called = true;
      this.#gap = "";
      if (!mismatch) yield* cursor.layout();
      else if (!inThinking) cursor.fault(mismatch);
    } else {
      if (!weak && quoted) cursor.ambiguous(`${opener} is quoted in code`, [...FIELDS]);
      else if (!weak && inThinking && !mayBeDraft)
        cursor.ambiguous(`${opener} is only mentioned`, [...FIELDS]);
      else if (mismatch && !weak && !inThinking) cursor.fault(mismatch);
      yield* this.#asText(opener);
    }
    this.#lastMismatch = mismatch;
  }
}

export const THINK_TAGS: Thinking = { open: "<think>", close: "</think>" };

/** Makes a format from its markers and the syntax of its calls. */
export function turnFormat(syntax: TurnSyntax): Format {
  const { readCalls, weakOpeners = [], wrappers = [], ...facts } = syntax;
  const close = facts.thinking ? [facts.thinking.close] : [];
  const stops = new Stops([...facts.callOpeners, ...weakOpeners, ...wrappers, ...facts.endTokens, ...close]);
  return { ...facts, read: (cursor, context) => new Turn(syntax, cursor, context).read(stops) };
}
