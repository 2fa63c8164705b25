// Works out the syntax of calls from where the probe words stand in a template's outputs.
import { listMarkers, MARKER } from "../oracle/markers.js";
import { PROBE } from "../oracle/probe-turns.js";
import { plainCallId } from "../oracle/turn.js";
import { asObject, isObject, type JsonObject, tryParseJson } from "../util/json.js";
import { anyOf } from "../util/text.js";
import { type CallBody, type CallPatterns, splitPattern } from "./scan/patterned-calls.js";

const [FIRST, SECOND] = PROBE.names;
const [KEY, NEXT_KEY] = PROBE.keys;
const [VALUE, LAST_VALUE] = PROBE.values;

/** The outputs from the end of their thinking on. */
export interface CallSamples {
  call: string;
  twoCalls?: string;
  numbers?: string;
}

interface Located {
  body: CallBody;
  start: number;
  end: number;
}

function between(text: string, from: string, to: string): string {
  const start = text.indexOf(from) + from.length;
  return text.slice(start, text.indexOf(to, start));
}

/** Puts a placeholder where the next call would have something else. */
const generalise = (text: string): string =>
  text
    .replace(new RegExp(anyOf([plainCallId(0), plainCallId(1)]), "g"), "$$ID")
    .replace(new RegExp(anyOf(PROBE.names), "g"), "$$NAME")
    .replace(new RegExp(anyOf(PROBE.keys), "g"), "$$KEY")
    .replace(/(?<![A-Za-z\d])[012](?![A-Za-z\d])/g, "$$INDEX");

/** The smallest JSON object that covers the text from `from` to `to`. */
function findObject(
  text: string,
  from: number,
  to: number,
): (Omit<Located, "body"> & { value: JsonObject }) | undefined {
  const opening = [...text.slice(0, from).matchAll(/\{/g)].map(({ index }) => index).reverse();
  const closing = [...text.slice(to).matchAll(/\}/g)].map(({ index }) => to + index + 1);
  for (const start of opening.slice(0, 4))
    for (const end of closing.slice(0, 4)) {
      const value = tryParseJson(text.slice(start, end));
      if (isObject(value)) return { start, end, value };
    }
  return undefined;
}

function findKeys(call: JsonObject, name: string): CallBody | undefined {
  const keys = Object.keys(call);
  const nameKey = keys.find((key) => call[key] === name);
  const argumentsKey = keys.find((key) => KEY in asObject(call[key]));
  if (!nameKey || !argumentsKey) return undefined;
  const id = keys.find((key) => /id$/i.test(key));
  return { shape: "json", keys: { name: nameKey, arguments: argumentsKey, id } };
}

function findTags(call: string, numbers: string | undefined): CallBody | undefined {
  const betweenValues = between(call, VALUE, NEXT_KEY);
  const [, space = "", close, rest = ""] =
    new RegExp(`^(\\s*)(${MARKER})(.*)`, "s").exec(betweenValues) ?? [];
  const open = rest.trim();
  const beforeKey = between(call, FIRST, KEY).trimEnd();
  if (!close || !open || !beforeKey.endsWith(open)) return undefined;
  const afterKey = between(call, KEY, VALUE).trimEnd();
  const ofNumber = numbers && between(numbers, KEY, String(PROBE.numbers[0])).trimEnd();
  return {
    shape: "tags",
    afterName: generalise(beforeKey.slice(0, -open.length)),
    parameter: {
      open,
      afterKey: generalise(afterKey),
      afterKeyOfOthers: ofNumber && ofNumber !== afterKey ? ofNumber : undefined,
      close,
      valuesOnOwnLines: space === "\n" || undefined,
    },
  };
}

function locateCall(text: string, name: string, samples: CallSamples): Located | undefined {
  const start = text.indexOf(name);
  const nameEnd = start + name.length;
  const valueEnd = text.indexOf(LAST_VALUE, nameEnd) + LAST_VALUE.length;
  if (start < 0 || valueEnd < nameEnd) return undefined;

  const whole = findObject(text, start, valueEnd);
  const withKeys = whole && findKeys(whole.value, name);
  if (whole && withKeys) return { ...whole, body: withKeys };
  const values = findObject(text, text.indexOf(KEY, nameEnd), valueEnd);
  if (values && values.start >= nameEnd) {
    const afterName = generalise(text.slice(nameEnd, values.start));
    return { body: { shape: "name-json", afterName }, start, end: values.end };
  }
  if (text[nameEnd] === "(")
    return { body: { shape: "python" }, start, end: text.indexOf(")", valueEnd) + 1 };
  const tags = findTags(samples.call, samples.numbers);
  const [valueClose = ""] = listMarkers(text.slice(valueEnd));
  return tags && { body: tags, start, end: text.indexOf(valueClose, valueEnd) + valueClose.length };
}

/** The parts with which both texts begin, and what is left of each. */
export function splitSharedStart(one: string, other: string): [shared: string, one: string, other: string] {
  const otherParts = splitPattern(other);
  let [inOne, inOther] = [0, 0];
  for (const [index, part] of splitPattern(one).entries()) {
    if (otherParts[index] !== part) break;
    inOne = one.indexOf(part, inOne) + part.length;
    inOther = other.indexOf(part, inOther) + part.length;
  }
  return [one.slice(0, inOne).trim(), one.slice(inOne).trim(), other.slice(inOther).trim()];
}

export function deriveCalls(samples: CallSamples): CallPatterns | undefined {
  const { call, twoCalls = "" } = samples;
  const located = locateCall(call, FIRST, samples);
  if (!located) return undefined;
  const { body } = located;
  const open = generalise(call.slice(0, located.start)).trim();
  const after = generalise(call.slice(located.end)).trim();
  const [first, second] = [FIRST, SECOND].map((name) => locateCall(twoCalls, name, samples));
  if (!first || !second) return { open, body, end: after, close: "" };

  const [end, close, separator] = splitSharedStart(
    after,
    generalise(twoCalls.slice(first.end, second.start)),
  );
  // Where each call is a block of its own, the next one is found by its opener.
  return { open, body, end, close, separator: separator === open && !close ? undefined : separator };
}
