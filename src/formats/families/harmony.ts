import { FIELDS } from "../../core/expectation.js";
import { type Format, type ParseContext, toolNamed } from "../format.js";

import { bareCode, name } from "../scan/calls.js";
import { type Cursor, Mismatch, type Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { argumentsObject } from "../scan/values.js";

const START = "<|start|>";
const CHANNEL = "<|channel|>";
const CONSTRAIN = "<|constrain|>";
const MESSAGE = "<|message|>";
const TERMINATORS = ["<|end|>", "<|call|>", "<|return|>"];
const BOUNDARIES = [...TERMINATORS, START, CHANNEL];
const BODY_END = new Stops(BOUNDARIES);
const MESSAGE_END = new Stops([...TERMINATORS, START]);
const WORD = /[\w./-]*/y;
const BUILT_IN = /^(?:python|browser\.\w+|container\.\w+)$/;

interface Header {
  channel?: string;
  recipient?: { name: string; prefixed: boolean };
}

/** The recipient may stand before or after the channel. A stray first channel gives way to the second. */
function* header(cursor: Cursor): Scan<Header> {
  const found: Header = {};
  if (yield* cursor.accept(START)) yield* cursor.expect("assistant");
  for (;;) {
    yield* cursor.layout();
    const part = yield* cursor.accept(MESSAGE, CHANNEL, CONSTRAIN, "to=");
    if (part === MESSAGE) return found;
    if (part === CHANNEL) found.channel = yield* cursor.run(WORD);
    else if (part === "to=") {
      const prefixed = (yield* cursor.accept("functions.")) !== undefined;
      const recipient = yield* name(cursor);
      if (prefixed || recipient !== "assistant") found.recipient = { name: recipient, prefixed };
    } else if (!part) {
      const bodyType = found.channel === undefined && !found.recipient ? "" : yield* cursor.run(WORD);
      if (!bodyType) yield* cursor.fail(found.channel === undefined ? CHANNEL : MESSAGE);
    }
  }
}

function* callBody(cursor: Cursor, context: ParseContext, builtIn: string | undefined): Scan<string> {
  if (builtIn === "python") return yield* bareCode(cursor, context, yield* cursor.textUntil(BODY_END));
  yield* cursor.layout();
  if (!(yield* cursor.peek(...TERMINATORS))) return yield* argumentsObject(cursor);
  cursor.slip("the call has no body");
  return "{}";
}

function* toolCall(
  cursor: Cursor,
  context: ParseContext,
  to: Required<Header>["recipient"],
  start: number,
): Scan {
  const declared = toolNamed(context, to.name) !== undefined;
  const builtIn = !to.prefixed && BUILT_IN.test(to.name);
  if (builtIn) cursor.ambiguous(`${to.name} is a built-in tool`, [...FIELDS], start);
  else if (!to.prefixed && declared) cursor.slip(`the recipient ${to.name} lacks "functions."`, start);
  else if (!to.prefixed)
    throw new Mismatch(start, `the recipient ${to.name} is no declared or built-in tool`);
  const declaredWithJson = declared && (yield* cursor.peek("{"));
  const text = yield* callBody(cursor, context, builtIn && !declaredWithJson ? to.name : undefined);
  yield* cursor.layout();
  if (!(yield* cursor.peek(...BOUNDARIES)) && !(yield* cursor.atEnd())) yield* cursor.fail("<|call|>");
  cursor.call({ id: null, name: to.name, arguments: text }, start);
}

function* read(cursor: Cursor, context: ParseContext): Scan {
  let called = false;
  let field: "reasoning" | "content" | undefined;
  function* opening(): Scan {
    const start = cursor.offset;
    const { channel, recipient } = yield* header(cursor);
    if (called) cursor.ambiguous("a message follows a call", [...FIELDS], start);
    if (recipient) {
      yield* toolCall(cursor, context, recipient, start);
      called = true;
      return;
    }
    if (!["analysis", "commentary", "final"].includes(channel ?? ""))
      cursor.slip(channel ? `unknown channel "${channel}"` : "the message has no channel", start);
    field = channel === "analysis" ? "reasoning" : "content";
  }

  while (!(yield* cursor.atEnd())) {
    field = undefined;
    const mismatch = yield* cursor.attempt(opening());
    if (mismatch) {
      // What cannot be read is kept as content, up to the next message.
      cursor.fault(mismatch);
      cursor.say("content", (yield* cursor.take(START)) ?? "");
      yield* cursor.until(MESSAGE_END, (text) => cursor.say("content", text));
    } else if (field) {
      const type = field;
      yield* cursor.until(BODY_END, (text) => cursor.say(type, text));
    }
    const terminated = yield* cursor.accept(...TERMINATORS);
    yield* cursor.layout();
    if (yield* cursor.atEnd()) return;
    if (!terminated) cursor.slip("<|end|> is missing");
    else if (!(yield* cursor.peek(START))) cursor.slip(`${START} is missing`);
  }
}

export const harmony: Format = {
  id: "harmony",
  markers: [START, CHANNEL, CONSTRAIN, MESSAGE, ...TERMINATORS],
  controlMarkers: true,
  needsReasoning: true,
  bosToken: "<|startoftext|>",
  endTokens: ["<|return|>", "<|call|>"],
  callOpeners: [START, CHANNEL, "to=functions."],
  templates: [{ file: "openai-gpt-oss-120b.jinja", model: "openai/gpt-oss-120b" }],
  recognise: {
    template: /<\|channel\|>/,
    prompt: /(?<!<\|eot\|>)<\|start\|>assistant$/,
    output: /<\|channel\|>/,
  },
  read,
};
