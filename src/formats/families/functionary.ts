// The output is a series of `>>>RECIPIENT`, a line break and a body. The prompt supplies the first `>>>`.
import { type Format, type ParseContext, toolNamed } from "../format.js";
import { bareCode, type CallScan, call, name } from "../scan/calls.js";
import { type Cursor, Mismatch, type Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { argumentsObject } from "../scan/values.js";

const ARROW = ">>>";
const END = "<|eot_id|>";
const STOPS = new Stops([ARROW, END]);
const LONGEST_HEADER = 160;

/** The recipient of the header that comes next. A Python prompt in prose looks much the same. */
function* recipientAhead(cursor: Cursor, context: ParseContext, first: boolean): Scan<string | undefined> {
  const [, arrow, recipient, brace] =
    /^(>>>)?([^\s<>{"]+)\r?\n(\s*\{)?/.exec(yield* cursor.ahead(LONGEST_HEADER)) ?? [];
  if (recipient === undefined || !(arrow || first)) return undefined;
  const known = recipient === "all" || recipient === "python" || toolNamed(context, recipient);
  return known || (brace && (first || context.tools.length === 0)) ? recipient : undefined;
}

/** Passes on text up to the next header, or to the end. */
function* body(cursor: Cursor, context: ParseContext, sink: (text: string) => void): Scan {
  for (;;) {
    const stop = yield* cursor.until(STOPS, sink);
    if (stop === undefined) return;
    if (
      stop === END
        ? (yield* cursor.ahead(LONGEST_HEADER)).trimEnd() === END
        : yield* recipientAhead(cursor, context, false)
    )
      return;
    sink((yield* cursor.take(stop.charAt(0))) ?? "");
  }
}

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  yield* cursor.accept(ARROW);
  const tool = yield* name(cursor);
  yield* cursor.expect("\n", "\r\n");
  if (tool !== "python" || (yield* cursor.peek("{")))
    return { name: tool, arguments: yield* argumentsObject(cursor) };
  let code = "";
  cursor.ambiguous("the python tool is given bare code", ["tool_calls"]);
  yield* body(cursor, context, (text) => {
    code += text;
  });
  return { name: tool, arguments: yield* bareCode(cursor, context, code) };
}

function* read(cursor: Cursor, context: ParseContext): Scan {
  const say = (text: string): void => cursor.say("content", text);
  while (!(yield* cursor.atEnd())) {
    const start = cursor.offset;
    const recipient = yield* recipientAhead(cursor, context, start === 0);
    if (recipient === "all") {
      yield* cursor.accept(ARROW);
      yield* cursor.accept("all\n", "all\r\n");
    } else if (recipient !== undefined) {
      const mismatch = yield* cursor.attempt(call(cursor, readCall(cursor, context)));
      if (!mismatch) {
        yield* cursor.layout();
        continue;
      }
      cursor.fault(mismatch);
      say((yield* cursor.take(ARROW, recipient)) ?? "");
    } else if (yield* cursor.accept(END)) {
      yield* cursor.layout();
      continue;
    } else cursor.fault(new Mismatch(start, "expected a recipient and a line break"));
    yield* body(cursor, context, say);
  }
}

export const functionary: Format = {
  id: "functionary-v3.2",
  markers: [],
  bosToken: "<|begin_of_text|>",
  endTokens: [END],
  callOpeners: [ARROW],
  weakOpeners: [ARROW],
  templates: [{ file: "meetkai-functionary-medium-v3.2.jinja", model: "meetkai/functionary-medium-v3.2" }],
  recognise: {
    template: />>>all/,
    prompt: /<\|end_header_id\|>\n\n>>>$/,
    output: /^all\r?\n|(?:^|>>>)[\w.-]+\r?\n\{/,
  },
  read,
};
