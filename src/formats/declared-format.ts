import { z } from "zod";
import { digestOf } from "../util/digest.js";
import { remember } from "../util/remember.js";
import { escapeRegExp } from "../util/text.js";
import type { Format } from "./format.js";
import { call } from "./scan/calls.js";
import { jsonCallList, wrappedJsonCall } from "./scan/json-calls.js";
import { callPatterns, keys, leadingText, marker, patternedCalls } from "./scan/patterned-calls.js";
import { pythonCallList } from "./scan/python.js";
import { taggedCall } from "./scan/tagged-calls.js";
import { type TurnSyntax, turnFormat } from "./scan/turn.js";

const calls = z.discriminatedUnion("syntax", [
  z.strictObject({ syntax: z.literal("json"), open: marker, close: marker, keys }),
  z.strictObject({ syntax: z.literal("json-list"), open: marker, close: marker.optional(), keys }),
  z.strictObject({ syntax: z.literal("python-list"), open: marker, close: marker.optional() }),
  z.strictObject({
    syntax: z.literal("tags"),
    open: marker,
    afterName: z.string(),
    close: marker,
    parameter: z.strictObject({ open: marker, afterKey: marker, close: marker }),
    valuesOnOwnLines: z.boolean().optional(),
  }),
  z.strictObject({ syntax: z.literal("pattern"), ...callPatterns.shape }),
]);

export const formatDeclaration = z.strictObject({
  id: z.string().regex(/^[\w.-]+$/),
  calls,
  thinking: z.strictObject({ open: marker, close: marker }).optional(),
  answer: z.strictObject({ open: marker, close: marker.optional() }).optional(),
  endTokens: z.tuple([marker], marker).default(["</s>"]),
  tokens: z.array(marker).default([]),
  template: z.strictObject({ file: marker, model: marker.optional() }).optional(),
  derived: z.boolean().optional(),
});

/** What a plug-in module lists in its `formats` export. */
export type FormatDeclaration = z.input<typeof formatDeclaration>;

function buildCallReader(declared: z.output<typeof calls>): TurnSyntax["readCalls"] {
  const { open } = declared;
  if (declared.syntax === "pattern") return patternedCalls(declared);
  if (declared.syntax === "python-list") return pythonCallList(open, declared.close);
  if (declared.syntax === "tags") {
    const { afterName, close, parameter, valuesOnOwnLines: onOwnLines } = declared;
    const read = taggedCall({
      call: [open, afterName, close],
      parameter: [parameter.open, parameter.close],
      afterKey: [parameter.afterKey],
      onOwnLines,
    });
    return (cursor, context) => call(cursor, read(cursor, context));
  }
  const callKeys = { ...declared.keys, arguments: [declared.keys.arguments] };
  return declared.syntax === "json"
    ? wrappedJsonCall(open, declared.close, callKeys)
    : jsonCallList([open], declared.close, callKeys);
}

export function declaredFormat(declaration: z.output<typeof formatDeclaration>): Format {
  const { id, calls, thinking, answer, endTokens, tokens, template, derived } = declaration;
  const opener = calls.syntax === "pattern" ? leadingText(calls.open) : calls.open;
  const anywhere = new RegExp(escapeRegExp(opener));
  const mayBeProse = calls.syntax === "pattern" && !/^[<[]/.test(opener);
  return turnFormat({
    id,
    declaration,
    derived,
    markers: tokens,
    endTokens,
    thinking,
    wrappers: answer && [answer.open, answer.close ?? endTokens[0]],
    callOpeners: [opener],
    weakOpeners: mayBeProse ? [opener] : undefined,
    templates: template ? [template] : [],
    recognise: { template: anywhere, output: anywhere },
    readCalls: buildCallReader(calls),
  });
}

const formatsByDeclaration = new WeakMap<object, Format>();

/** For a declaration that has been checked before, as that of a loaded case has. */
export function formatOfDeclaration(declaration: object): Format {
  return remember(formatsByDeclaration, declaration, () =>
    declaredFormat(formatDeclaration.parse(declaration)),
  );
}

/** A format that nobody has named. The same syntax always gets the same id. Undefined if it makes no declaration. */
export function derivedFormat(origin: string, syntax: object, tokens: string[]): Format | undefined {
  const digest = digestOf(JSON.stringify(syntax)).slice(0, 8);
  const declared = formatDeclaration.safeParse({
    id: `${origin}-${digest}`,
    ...syntax,
    tokens,
    derived: true,
  });
  return declared.success ? declaredFormat(declared.data) : undefined;
}
