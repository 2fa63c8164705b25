// Calls written as tags around bare text. They look like XML, but nothing in them is ever escaped.
import { FIELDS } from "../../core/expectation.js";
import { type ParseContext, toolNamed } from "../format.js";
import { type BareValue, flagged, typed } from "./bare-values.js";
import { type CallScan, closing, name } from "./calls.js";
import type { Cursor, Scan } from "./cursor.js";
import { Stops } from "./input.js";
import { TaggedValueReader } from "./tagged-values.js";
import { ValueSchema } from "./value-schema.js";
import { objectText } from "./values.js";

export interface CallTags {
  /** Before and after the tool's name, and the end of the call. */
  call: [open: string, afterName: string, close: string];
  /** Before the key, and after the value. */
  parameter: [open: string, close: string];
  /** The tags between key and value. Whitespace may stand between them. */
  afterKey: string[];
  /** Then one of these, where the model says of each value whether it is a string. */
  flags?: [string: string, json: string];
  /** A line break on each side of a value belongs to the tags. */
  onOwnLines?: boolean;
  /** The tag that closes what stands around the call. */
  outerClose?: string;
  /** What opens the next call. Like `outerClose`, it shows that this call's last tag is missing. */
  nextCall?: string;
  /** What a model may write after the name to end a call that has no arguments. */
  selfClosing?: string;
  /** Turns a value into JSON text. By default its schema alone decides. */
  toJson?: typeof typed;
}

interface Parameter {
  key: string;
  value: BareValue;
  json: string;
}

function hasAllKeys(parameters: Parameter[], { declaredKeys }: ValueSchema): boolean {
  const isWritten = (declared: string): boolean => parameters.some(({ key }) => key === declared);
  return declaredKeys.length > 0 && declaredKeys.every(isWritten);
}

class TaggedCallReader {
  readonly #values: TaggedValueReader;
  readonly #keyEnd: Stops;
  readonly #afterCall: string[];

  constructor(readonly tags: CallTags) {
    const { call, parameter, afterKey, outerClose, nextCall, onOwnLines } = tags;
    const afterCall = [outerClose, nextCall].filter((tag) => tag !== undefined);
    this.#afterCall = afterCall;
    const [next, close] = parameter;
    this.#values = new TaggedValueReader({
      close,
      next,
      callClose: call[2],
      outerClose,
      afterCall,
      onOwnLines,
    });
    this.#keyEnd = new Stops([...afterKey, ...parameter, call[2], '"', "\n"]);
  }

  *read(cursor: Cursor, context: ParseContext): CallScan {
    const { selfClosing } = this.tags;
    const [open, afterName] = this.tags.call;
    yield* cursor.expect(open);
    yield* cursor.layout();
    const toolName = yield* name(cursor);
    const tool = toolNamed(context, toolName);
    cursor.surelyCall ||= tool !== undefined;
    if (selfClosing && (yield* cursor.peek(selfClosing))) {
      cursor.slip("the call closes itself");
      cursor.ambiguous("a call has no closing tag of its own", [...FIELDS]);
      yield* cursor.accept(selfClosing);
      return { name: toolName, arguments: "{}" };
    }
    if (afterName) yield* cursor.expect(afterName);
    yield* cursor.layout();

    const schema = ValueSchema.ofArguments(tool);
    const parameters = yield* this.#parametersWithSwallowed(cursor, context, schema);
    yield* this.#end(cursor, !context.cutOff && hasAllKeys(parameters, schema));
    return { name: toolName, arguments: objectText(parameters.map(({ key, json }) => [key, json])) };
  }

  /** Nothing but the last tag marks the end of the arguments, so without it they must be evidently complete. */
  *#end(cursor: Cursor, isComplete: boolean): Scan {
    const { call, parameter } = this.tags;
    const close = call[2];
    if (yield* cursor.accept(close)) return;
    if (!isComplete && !(yield* cursor.peek(...this.#afterCall)))
      yield* cursor.fail(`${parameter[0]} or ${close}`);
    yield* closing(cursor, close, this.#afterCall);
  }

  /** Reads the parameters as they stand, and again if a value turns out to have swallowed one. */
  *#parametersWithSwallowed(cursor: Cursor, context: ParseContext, schema: ValueSchema): Scan<Parameter[]> {
    let swallowedAt: number[] = [];
    const asWritten = yield* cursor.rewindIf(this.#parameters(cursor, context, schema), (parameters) => {
      swallowedAt = this.#findSwallowed(parameters, schema);
      return swallowedAt.length > 0;
    });
    if (swallowedAt.length === 0) return asWritten;

    const writtenEnds = asWritten.map(({ value }) => value.offset + value.text.length);
    function findUnclosedEnd(start: number): number | undefined {
      const writtenEnd = writtenEnds.find((end) => end >= start) ?? Infinity;
      return swallowedAt.find((offset) => offset >= start && offset < writtenEnd);
    }
    return yield* this.#parameters(cursor, context, schema, findUnclosedEnd);
  }

  /** The offsets inside values at which a declared parameter opens that the call otherwise lacks. */
  #findSwallowed(parameters: Parameter[], schema: ValueSchema): number[] {
    const { call, parameter, afterKey } = this.tags;
    const lacking = schema.declaredKeys.filter((declared) => !parameters.some(({ key }) => key === declared));
    const offsets = lacking.flatMap((key) => {
      const tag = `${parameter[0]}${key}${afterKey[0]}`;
      const holder = parameters.find(({ value }) => value.text.includes(tag))?.value;
      if (!holder) return [];
      const before = holder.text.slice(0, holder.text.indexOf(tag));
      const belongsToAnotherCall = before.includes(call[2]);
      const isOnlyMentioned = !before.endsWith("\n") && !schema.requiredKeys.includes(key);
      return belongsToAnotherCall || isOnlyMentioned ? [] : [holder.offset + before.length];
    });
    return offsets.sort((first, second) => first - second);
  }

  *#parameters(
    cursor: Cursor,
    context: ParseContext,
    schema: ValueSchema,
    findUnclosedEnd?: (start: number) => number | undefined,
  ): Scan<Parameter[]> {
    const { parameter, afterKey, flags, toJson = typed } = this.tags;
    const parameters: Parameter[] = [];
    while (yield* cursor.accept(parameter[0])) {
      const key = yield* tagKey(cursor, schema, afterKey[0] ?? "", this.#keyEnd);
      for (const tag of afterKey) {
        yield* cursor.layout();
        yield* cursor.expect(tag);
      }
      const flag = flags && (yield* cursor.expect(...flags));
      const value = yield* this.#values.read(cursor, context, findUnclosedEnd?.(cursor.offset));
      const json = flags
        ? flagged(cursor, value, flag === flags[0], schema.property(key), key)
        : toJson(cursor, value, schema.property(key), key);
      parameters.push({ key, value, json });
    }
    return parameters;
  }
}

/** Reads a key up to `afterKey`. A declared key may hold any character, even that tag's own. */
export function* tagKey(cursor: Cursor, schema: ValueSchema, afterKey: string, stops: Stops): Scan<string> {
  const declared = yield* cursor.peek(...schema.declaredKeys.map((key) => key + afterKey));
  if (declared === undefined) return yield* cursor.textUntil(stops);
  const key = declared.slice(0, declared.length - afterKey.length);
  yield* cursor.take(key);
  return key;
}

export function taggedCall(tags: CallTags): (cursor: Cursor, context: ParseContext) => CallScan {
  const reader = new TaggedCallReader(tags);
  return (cursor, context) => reader.read(cursor, context);
}
