// A turn is a series of messages. Each has a recipient: `self` for reasoning, `user` for content, or a tool.
import { FIELDS } from "../../core/expectation.js";
import { type Format, type ParseContext, toolNamed } from "../format.js";
import { type CallScan, callBlock, NAME } from "../scan/calls.js";
import { type Cursor, Mismatch, type Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { taggedCall } from "../scan/tagged-calls.js";

const START = "<|start|>";
const HEADER = `${START}assistant`;
const MESSAGE = "<|message|>";
const END_OF_MESSAGE = "<|eom|>";
const END_OF_TURN = "<|eot|>";
const BOUNDARIES = [END_OF_MESSAGE, END_OF_TURN, HEADER];
const OPEN = "<atem:function_calls>";
const CLOSE = "</atem:function_calls>";
const INVOKE = '<atem:invoke name="';
const TEXT_END = new Stops([...BOUNDARIES, OPEN]);

const readInvoke = taggedCall({
  call: [INVOKE, '">', "</atem:invoke>"],
  parameter: ['<atem:parameter name="', "</atem:parameter>"],
  afterKey: ['">'],
  outerClose: CLOSE,
  nextCall: INVOKE,
});

/** The prompt offers a tool `read` as the namespace `read.*`, so the model may write `read.read`. */
function withRepeatedNames(context: ParseContext): ParseContext {
  const aliases = context.tools.map((tool) => ({ ...tool, name: repeatedName(tool.name) }));
  return { ...context, tools: [...context.tools, ...aliases] };
}

const repeatedName = (name: string): string => `${name.split(".")[0]}.${name}`;

function resolveName(context: ParseContext, written: string): string {
  if (toolNamed(context, written)) return written;
  return context.tools.find(({ name }) => repeatedName(name) === written)?.name ?? written;
}

function* readCall(cursor: Cursor, context: ParseContext, recipient: string): CallScan {
  const start = cursor.offset;
  const found = yield* readInvoke(cursor, withRepeatedNames(context));
  const name = resolveName(context, found.name);
  const addressed = resolveName(context, recipient);
  if (name !== found.name || addressed !== recipient)
    cursor.ambiguous(`${name} is called by way of its namespace`, [...FIELDS], start);
  if (addressed !== name) {
    const message = `a call of ${name} is addressed to ${recipient}`;
    if (toolNamed(context, addressed) || !toolNamed(context, name)) throw new Mismatch(start, message);
    cursor.slip(message, start);
    cursor.ambiguous(message, [...FIELDS], start);
  }
  return { ...found, name };
}

/** Reads a body that is one block of calls and nothing else. */
function* callsBody(cursor: Cursor, context: ParseContext, recipient: string): Scan {
  yield* cursor.layout();
  yield* cursor.expect(OPEN);
  yield* callBlock(cursor, INVOKE, () => readCall(cursor, context, recipient), CLOSE);
  yield* cursor.layout();
  if (!(yield* cursor.peek(...BOUNDARIES)) && !(yield* cursor.atEnd())) yield* cursor.fail(END_OF_MESSAGE);
}

function* textBody(cursor: Cursor, field: "reasoning" | "content"): Scan {
  while ((yield* cursor.until(TEXT_END, (text) => cursor.say(field, text))) === OPEN) {
    cursor.ambiguous(`${OPEN} stands in text`, [...FIELDS]);
    yield* cursor.take(OPEN);
    cursor.say(field, OPEN);
  }
}

/** The prompt supplies the start of the first header. A message with no recipient is for the user. */
function* header(cursor: Cursor, found: { recipient: string }): Scan {
  if (yield* cursor.peek(OPEN)) return;
  yield* cursor.accept(HEADER);
  yield* cursor.layout();
  if (yield* cursor.accept("to="))
    found.recipient = (yield* cursor.run(NAME)) || (yield* cursor.fail("a recipient"));
  yield* cursor.layout();
  yield* cursor.expect(MESSAGE);
}

/** What cannot be read is kept as content, up to the next message. */
function* message(cursor: Cursor, context: ParseContext): Scan {
  const found = { recipient: "user" };
  const brokenHeader = yield* cursor.attempt(header(cursor, found));
  if (brokenHeader) {
    cursor.fault(brokenHeader);
    cursor.say("content", (yield* cursor.take(HEADER)) ?? "");
    return yield* textBody(cursor, "content");
  }
  const { recipient } = found;
  if (recipient === "self") return yield* textBody(cursor, "reasoning");

  // The model sometimes addresses a call to the user.
  const isForTool = recipient !== "user";
  const brokenCalls = yield* cursor.attempt(callsBody(cursor, context, recipient), { keepCalls: isForTool });
  if (!brokenCalls) return;
  if (isForTool) cursor.fault(brokenCalls);
  yield* textBody(cursor, "content");
}

function* read(cursor: Cursor, context: ParseContext): Scan {
  while (!(yield* cursor.atEnd())) {
    yield* message(cursor, context);
    const terminated = yield* cursor.accept(END_OF_MESSAGE, END_OF_TURN);
    yield* cursor.layout();
    if (yield* cursor.atEnd()) return;
    if (!terminated) cursor.slip(`${END_OF_MESSAGE} is missing`);
    else if (!(yield* cursor.peek(HEADER))) cursor.slip(`${START} is missing`);
  }
}

export const museGlimmer: Format = {
  id: "muse-glimmer",
  markers: [START, MESSAGE, END_OF_MESSAGE],
  controlMarkers: true,
  bosToken: "<|begin_of_text|>",
  endTokens: [END_OF_TURN],
  callOpeners: [OPEN],
  templates: [{ file: "muse-glimmer.jinja" }],
  recognise: {
    template: /<atem:function_calls>/,
    prompt: /<\|eot\|><\|start\|>assistant$/,
    output: /^ ?to=(?:self|user)<\|message\|>|<atem:function_calls>/,
  },
  read,
};
