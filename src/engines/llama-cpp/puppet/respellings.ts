// Other spellings of one output, which a grammar may take where it refuses the first.
import type { Refusal } from "../../../core/observation.js";
import { groupSpansByCall, type Reading } from "../../../core/reading.js";
import type { Tool } from "../../../core/request.js";
import { ValueSchema } from "../../../formats/scan/value-schema.js";
import type { Turn } from "../../../oracle/turn.js";
import { asObject, isObject, type Json, stringifyJson, tryParseJson } from "../../../util/json.js";

function inSchemaOrder(value: Json, schema: ValueSchema): Json {
  if (Array.isArray(value)) return value.map((item, index) => inSchemaOrder(item, schema.item(index)));
  if (!isObject(value)) return value;
  const { declaredKeys, requiredKeys } = schema;
  const order = [...declaredKeys.filter((key) => requiredKeys.includes(key)), ...declaredKeys];
  const members = Object.entries(value).sort(([one], [other]) => order.indexOf(one) - order.indexOf(other));
  return Object.fromEntries(
    members.map(([key, each = null]) => [key, inSchemaOrder(each, schema.property(key))]),
  );
}

/** The turn with the required parameters first, and otherwise in the order of their schema. */
export function withKeysInOrder(turn: Turn, tools: readonly Tool[]): Turn {
  const calls = turn.calls.map((call) => {
    const schema = ValueSchema.ofArguments(tools.find(({ name }) => name === call.name));
    return { ...call, arguments: asObject(inSchemaOrder(call.arguments, schema)) };
  });
  return { ...turn, calls };
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export const applyEdit = (output: string, { start, end, text }: Edit): string =>
  output.slice(0, start) + text + output.slice(end);

/** Edits that write the refused value as JSON. A span holds one value in some formats, and all of a call's in others. */
export function listJsonEdits({ reply, spans }: Reading, { offset }: Refusal): Edit[] {
  return groupSpansByCall(spans).flatMap((call, callIndex) => {
    const index = call.arguments.findIndex(({ start, end }) => start <= offset && offset < end);
    const span = call.arguments[index];
    if (!span) return [];
    const all = asObject(tryParseJson(reply.calls[callIndex]?.arguments ?? ""));
    return [Object.values(all)[index], all].map((value) => ({
      start: span.start,
      end: span.end,
      text: stringifyJson(value),
    }));
  });
}

export const isWhitespace = (text: string): boolean => /^\s+$/.test(text);

/** The edit that leaves out refused whitespace, or else puts in the token that the grammar forced. */
export const giveWay = ({ offset, token, instead }: Refusal): Edit =>
  isWhitespace(token) && !isWhitespace(instead)
    ? { start: offset, end: offset + token.length, text: "" }
    : { start: offset, end: offset, text: instead };
