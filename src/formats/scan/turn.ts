// The shape that most formats share: optional thinking, then content with blocks of calls in it.
import { FIELDS } from "../../core/expectation.js";
import { CodeTracker } from "../code-tracker.js";
import type { Format, ParseContext, Thinking } from "../format.js";
import { type Cursor, Mismatch, type Scan } from "./cursor.js";
import { Stops } from "./input.js";

export interface TurnSyntax extends Omit<Format, "read"> {
  /** Reads one block of calls, from its opener on. */
  readCalls(cursor: Cursor, context: ParseContext): Scan;

  /** Markers that only wrap the content: each opening one, and then its closing one. */
  wrappers?: readonly string[];
  /** The marker that ends a block of calls, where models are apt to write it twice. */
  callCloser?: string;
  /** A marker that closes the whole turn, before its end token. */
  trailer?: string;
}

/** Enough for some whitespace and any marker. */
const LOOKAHEAD = 64;

function listEndings({ endTokens, trailer }: TurnSyntax): string[] {
  return trailer ? [trailer, ...endTokens] : [...endTokens];
}

function listThinkingClosers({ thinking }: TurnSyntax): string[] {
  return [thinking?.close, thinking?.otherTags?.close].filter((marker) => marker !== undefined);
}

class TurnScanner {
  #field: "reasoning" | "content" = "content";
  /** Whitespace that is layout if a marker follows, and text if anything else does. */
  #gap = "";
  #code = new CodeTracker();
  /** Where the last block failed. Not trying the openers before that place keeps time linear. */
  #triedUntil = 0;
  #brokeAt: Mismatch | undefined;
  #called = false;
  /** Text after calls is worth one remark, not one for each chunk. */
  #strayTextSeen = false;
  /** The marker that ends the thinking, which depends on the one that opened it. */
  #thinkingClose: string | undefined;
  /** The markers after which a turn has nothing more to say. */
  readonly #endings: string[];

  constructor(
    readonly syntax: TurnSyntax,
    readonly cursor: Cursor,
    readonly context: ParseContext,
  ) {
    this.#thinkingClose = syntax.thinking?.close;
    this.#endings = listEndings(syntax);
  }

  *read(stops: Stops): Scan {
    const { cursor, syntax } = this;
    yield* this.#start();
    for (;;) {
      const stop = yield* cursor.until(stops, (text) => this.#write(text));
      if (stop === undefined) break;
      if (stop === this.#thinkingClose) yield* this.#closeThinking(stop);
      else if (listThinkingClosers(syntax).includes(stop)) yield* this.#asText(stop);
      else if (stop === syntax.thinking?.open) yield* this.#reopenThinking(stop);
      else if (this.#endings.includes(stop)) yield* this.#endToken(stop);
      else if (syntax.wrappers?.includes(stop)) yield* this.#contentWrapper(stop);
      else yield* this.#calls(stop);
    }
    cursor.say(this.#field, this.#gap);
    if (this.#field === "reasoning") this.#leaveThinkingOpen();
  }

  #leaveThinkingOpen(): void {
    const { cursor } = this;
    if (this.#brokeAt?.cutOff && !this.#called) cursor.fault(this.#brokeAt);
    else if (!this.#called) cursor.slip("the output ends inside the thinking");
    cursor.ambiguous("the thinking never closes", ["reasoning_content", "content"]);
  }

  *#start(): Scan {
    const { thinking } = this.syntax;
    // The prompt ends in a marker too.
    yield* this.#afterMarker();
    if (!thinking) return;
    this.#gap = yield* this.cursor.whitespace();
    if (thinking.closesWhenUnused && (yield* this.cursor.peek(thinking.close)))
      return yield* this.#marker(thinking.close);
    const opened = (yield* this.cursor.take(thinking.open)) ?? (yield* this.#openInOtherTags(thinking));
    if (opened) yield* this.#afterMarker();
    if (opened || this.context.thinkingOpen) this.#field = "reasoning";
  }

  *#openInOtherTags({ open, close, otherTags }: Thinking): Scan<string | undefined> {
    const { cursor } = this;
    if (!otherTags || !(yield* cursor.peek(otherTags.open))) return undefined;
    // A block that the prompt opened can only end in the usual marker.
    if (this.context.thinkingOpen && otherTags.close !== close) return undefined;
    // The two openers may begin alike, and the output end between them.
    const isCutShort = yield* cursor.endsWithin(open);
    if (otherTags.malformed && !isCutShort)
      cursor.slip(`the thinking opens with ${otherTags.open}, not ${open}`);
    cursor.ambiguous(`the thinking opens with ${otherTags.open}`, ["reasoning_content", "content"]);
    this.#thinkingClose = otherTags.close;
    return yield* cursor.take(otherTags.open);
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
      return yield* this.syntax.thinking?.recurs && !this.#code.inCode
        ? this.#marker(stop)
        : this.#asText(stop);
    }
    if (this.#called && this.syntax.thinking?.holdsCalls)
      this.cursor.ambiguous("a call stands inside the thinking", [...FIELDS]);
    yield* this.#marker(stop);
    this.#field = "content";
    this.#thinkingClose = this.syntax.thinking?.close;
    this.#code = new CodeTracker();
  }

  *#reopenThinking(stop: string): Scan {
    // After a space, it is a word in a sentence.
    if (this.#field === "reasoning" || this.#code.inCode || this.#gap === " ")
      return yield* this.#asText(stop);
    this.cursor.ambiguous("thinking follows the content", ["reasoning_content", "content"]);
    yield* this.#marker(stop);
    this.#field = "reasoning";
  }

  /** Anywhere but around the content, a wrapper is text. */
  *#contentWrapper(stop: string): Scan {
    const { cursor, syntax } = this;
    const after = (yield* cursor.ahead(stop.length + LOOKAHEAD)).slice(stop.length).trimStart();
    const endsContent =
      after === "" || [...this.#endings, ...syntax.callOpeners].some((next) => after.startsWith(next));
    const opens = (syntax.wrappers ?? []).indexOf(stop) % 2 === 0;
    const wraps = opens ? !cursor.contentStart : endsContent;
    yield* wraps && this.#field === "content" ? this.#marker(stop) : this.#asText(stop);
  }

  *#marker(stop: string): Scan {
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
    if (this.syntax.trailer && (yield* this.cursor.accept(this.syntax.trailer))) yield* this.cursor.layout();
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

  /** Whether words come next, and not a marker or the end. */
  *#textFollows(): Scan<boolean> {
    const { cursor, syntax } = this;
    const { callOpeners, callCloser, thinking, wrappers = [] } = syntax;
    const markers = [...callOpeners, ...this.#endings, ...wrappers, callCloser, thinking?.open];
    const marker = yield* cursor.peek(...markers.filter((text) => text !== undefined));
    return marker === undefined && !(yield* cursor.atEnd());
  }

  /** Whether content has begun, so that whitespace around a call may lie inside it. */
  get #inContent(): boolean {
    return this.#field === "content" && this.cursor.contentStart !== "";
  }

  /** The whitespace before a block is layout, unless the content goes on after the block. */
  *#block(): Scan {
    const { cursor, syntax, context } = this;
    if (this.#gap && this.#inContent) {
      const interruptsText = yield* cursor.rewindIf(this.#blockInterruptsText(), (interrupts) => interrupts);
      if (!interruptsText) return;
      cursor.say("content", this.#gap);
    }
    yield* syntax.readCalls(cursor, context);
  }

  *#blockInterruptsText(): Scan<boolean> {
    yield* this.syntax.readCalls(this.cursor, this.context);
    yield* this.cursor.whitespace();
    return yield* this.#textFollows();
  }

  *#afterBlock(): Scan {
    const { cursor } = this;
    const { callCloser } = this.syntax;
    let space = yield* cursor.whitespace();
    while (callCloser && (yield* cursor.peek(callCloser))) {
      cursor.slip(`${callCloser} closes nothing`);
      cursor.ambiguous(`${callCloser} is repeated`, ["content"]);
      yield* cursor.accept(callCloser);
      space = yield* cursor.whitespace();
    }
    if (this.#inContent && (yield* this.#textFollows())) this.#gap = space;
    cursor.label("marker", cursor.offset - this.#gap.length);
  }

  *#calls(opener: string): Scan {
    const { cursor, syntax } = this;
    const start = cursor.offset;
    if (start < this.#triedUntil) return yield* this.#asText(opener);

    const inThinking = this.#field === "reasoning";
    cursor.surelyCall = !syntax.weakOpeners?.includes(opener);
    const quoted =
      this.#code.inCode ||
      (!cursor.surelyCall &&
        (cursor.contentStart !== "" || this.#field === "reasoning" || !syntax.callOpeners.includes(opener)));
    const mayBeDraft = quoted || (inThinking && !syntax.thinking?.holdsCalls);
    const mismatch = mayBeDraft
      ? yield* cursor.attempt(this.#finalCalls())
      : yield* cursor.attempt(this.#block(), { keepCalls: true });
    if (cursor.offset > start) {
      this.#called = true;
      this.#gap = "";
      if (!mismatch) yield* this.#afterBlock();
      else cursor.fault(mismatch);
    } else {
      if (mismatch && cursor.surelyCall) this.#noCall(opener, mismatch, quoted);
      yield* this.#asText(opener);
    }
    this.#triedUntil = mismatch ? cursor.farthest : 0;
    this.#brokeAt = cursor.surelyCall ? mismatch : undefined;
  }

  #noCall(opener: string, mismatch: Mismatch, quoted: boolean): void {
    const { cursor } = this;
    if (this.#code.inCode || (quoted && !mismatch.cutOff))
      cursor.ambiguous(`${opener} is quoted`, [...FIELDS]);
    else if (
      this.#field === "content" &&
      cursor.contentStart &&
      !mismatch.cutOff &&
      mismatch.offset <= cursor.offset + opener.length + 1
    ) {
      cursor.slip(`${opener} stands in prose`);
      cursor.ambiguous(`${opener} is only mentioned`, [...FIELDS]);
    } else if (this.#field === "content") cursor.fault(mismatch);
    else if (this.syntax.thinking?.holdsCalls) cursor.ambiguous(`${opener} is only mentioned`, [...FIELDS]);
  }
}

export const THINK_TAGS: Thinking = { open: "<think>", close: "</think>" };

/** Makes a format from its markers and the syntax of its calls. */
export function turnFormat(syntax: TurnSyntax): Format {
  const { readCalls, wrappers = [], callCloser, trailer, ...facts } = syntax;
  const { thinking, weakOpeners = [] } = facts;
  const stops = new Stops([
    ...facts.callOpeners,
    ...weakOpeners,
    ...wrappers,
    ...listEndings(syntax),
    ...listThinkingClosers(syntax),
    ...(thinking?.recurs ? [thinking.open] : []),
  ]);
  return { ...facts, read: (cursor, context) => new TurnScanner(syntax, cursor, context).read(stops) };
}
