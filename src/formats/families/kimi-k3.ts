import { type ParseContext, toolNamed } from "../format.js";
import { flagged } from "../scan/bare-values.js";
import { type CallScan, callBlock, closing, name } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { TaggedValueReader } from "../scan/tagged-values.js";
import { turnFormat } from "../scan/turn.js";
import { ValueSchema } from "../scan/value-schema.js";
import { argumentsObject, objectText } from "../scan/values.js";

const SEPARATOR = "<|sep|>";
const opening = (element: string): string => `<|open|>${element}${SEPARATOR}`;
const ending = (element: string): string => `<|close|>${element}${SEPARATOR}`;

/** The end of the response counts as part of the block, so that no repair leaves it behind in the content. */
const CALL_OPENERS = [opening("tools"), ending("response") + opening("tools")];
const CALL = '<|open|>call tool="';
const ARGUMENT = '<|open|>argument key="';
const JSON_BLOCK = "<|open|>json";

const values = new TaggedValueReader({
  close: ending("argument"),
  next: ARGUMENT,
  callClose: ending("call"),
});

/** Reads an attribute's value through its closing quote. Unlike a body, it has two characters escaped. */
function* attributeValue(cursor: Cursor): Scan<string> {
  const text = yield* cursor.run(/[^"\n]*/y);
  yield* cursor.expect('"');
  return text.replaceAll("&quot;", '"').replaceAll("&amp;", "&");
}

/** Reads the rest of an opening tag, and returns the value of the one attribute that may stand in it. */
function* restOfTag(cursor: Cursor, attribute: string): Scan<string | undefined> {
  const value = (yield* cursor.accept(` ${attribute}="`)) && (yield* attributeValue(cursor));
  yield* cursor.expect(SEPARATOR);
  return value;
}

function* argumentElements(cursor: Cursor, context: ParseContext, schema: ValueSchema): Scan<string> {
  const members: [string, string][] = [];
  while (yield* cursor.accept(ARGUMENT)) {
    const key = yield* attributeValue(cursor);
    const type = yield* restOfTag(cursor, "type");
    if (type === undefined) {
      cursor.slip(`"${key}" has no type`);
      cursor.ambiguous(`the type of "${key}" is not written`, ["tool_calls"]);
    }
    const value = yield* values.read(cursor, context);
    const isString = type === undefined || type === "string";
    members.push([key, flagged(cursor, value, isString, schema.property(key), key)]);
  }
  return objectText(members);
}

/** The template writes this for arguments that reach it as a string. Not every server reads it. */
function* jsonElement(cursor: Cursor): Scan<string> {
  cursor.ambiguous("the arguments are one JSON block", ["tool_calls"]);
  yield* cursor.expect(JSON_BLOCK);
  yield* restOfTag(cursor, "type");
  const text = yield* argumentsObject(cursor);
  yield* closing(cursor, ending("json"), [ending("call")]);
  return text;
}

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  yield* cursor.expect(CALL);
  const tool = yield* name(cursor);
  yield* cursor.expect('"');
  yield* restOfTag(cursor, "index");
  yield* cursor.layout();
  const text = (yield* cursor.peek(JSON_BLOCK))
    ? yield* jsonElement(cursor)
    : yield* argumentElements(cursor, context, ValueSchema.ofArguments(toolNamed(context, tool)));
  yield* cursor.layout();
  yield* cursor.expect(ending("call"));
  return { name: tool, arguments: text };
}

export const kimiK3 = turnFormat({
  id: "kimi-k3",
  markers: ["<|open|>", "<|close|>", SEPARATOR],
  bosToken: "[BOS]",
  endTokens: ["<|end_of_msg|>"],
  thinking: { open: opening("think"), close: ending("think"), inTemplate: /["']think["']/ },
  wrappers: [opening("response"), ending("response")],
  trailer: ending("message"),
  callOpeners: CALL_OPENERS,
  templates: [{ file: "Kimi-K3.jinja" }],
  recognise: {
    template: /^(?=.*<\|end_of_msg\|>).*<\|open\|>/s,
    prompt: /<\|open\|>(?:think|response)<\|sep\|>$/,
    output: /<\|(?:open|close)\|>(?:think|response|tools)<\|sep\|>/,
  },
  *readCalls(cursor, context) {
    yield* cursor.expect(...CALL_OPENERS);
    yield* callBlock(cursor, CALL, () => readCall(cursor, context), ending("tools"));
  },
});
