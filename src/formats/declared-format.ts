// A format that a module declares as data. No code of the module's runs while text is parsed.
import { z } from "zod";
import { escapeRegExp } from "../util/text.js";
import type { Format } from "./format.js";
import { call } from "./scan/calls.js";
import { jsonCallList, wrappedJsonCall } from "./scan/json-calls.js";
import { pythonCallList } from "./scan/python.js";
import { taggedCall } from "./scan/tagged-calls.js";
import { type TurnSyntax, turnFormat } from "./scan/turn.js";

const marker = z.string().min(1);
const keys = z
  .strictObject({ name: marker, arguments: marker, id: marker.optional() })
  .default({ name: "name", arguments: "arguments", id: "id" });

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
]);

export const formatDeclaration = z.strictObject({
  id: z.string().regex(/^[\w.-]+$/),
  calls,
  thinking: z.strictObject({ open: marker, close: marker }).optional(),
  endTokens: z.tuple([marker], marker).default(["</s>"]),
  tokens: z.array(marker).default([]),
  template: z.strictObject({ file: marker, model: marker.optional() }).optional(),
});

/** What a plug-in module lists in its `formats` export. */
export type FormatDeclaration = z.input<typeof formatDeclaration>;

function buildCallReader(declared: z.output<typeof calls>): TurnSyntax["readCalls"] {
  const { open } = declared;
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

export function declaredFormat({
  id,
  calls,
  thinking,
  endTokens,
  tokens,
  template,
}: z.output<typeof formatDeclaration>): Format {
  const opener = new RegExp(escapeRegExp(calls.open));
  return turnFormat({
    id,
    markers: tokens,
    endTokens,
    thinking,
    callOpeners: [calls.open],
    templates: template ? [template] : [],
    recognise: { template: opener, output: opener },
    readCalls: buildCallReader(calls),
  });
}
