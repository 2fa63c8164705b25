// A parser that misses the end of a value leaves the call's own markup in it.
import type { ToolCall } from "../core/reply.js";
import { asObject, isObject, type Json, tryParseJson } from "../util/json.js";
import { isWordLike } from "./markers.js";

/** Formats close a value with these. A special token may have lost its last bracket. */
const CLOSERS = String.raw`</?｜\w+｜\w*>?|</(?:parameter|arg_value|function|invoke)>`;

const listStrings = (value: Json | undefined): string[] => {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(listStrings);
  return isObject(value) ? Object.entries(value).flatMap(([key, each]) => [key, ...listStrings(each)]) : [];
};

/** A file about markup opens what it closes, a sentence has a space before a marker, and a search for a marker holds nothing else. */
function findStrayMarker(text: string, pattern: RegExp): string | undefined {
  const found = pattern.exec(text);
  if (!found || isWordLike(found[0])) return undefined;
  const [before, marker, after] = [
    text.slice(0, found.index),
    found[0],
    text.slice(found.index + found[0].length),
  ];
  if (!before.trim() || /\S $/.test(before) || !/^\s*(?:$|<)/.test(after)) return undefined;
  const name = marker.replace(/^<\/?|>$/g, "");
  const isPaired = marker.startsWith("</") ? before.includes(`<${name}`) : after.includes(`</${name}`);
  return isPaired ? undefined : marker;
}

/** `markers` is a pattern for those of the formats in question. */
export function findMarkerInArguments(call: ToolCall, markers: string): string | undefined {
  const pattern = new RegExp(`${CLOSERS}|${markers}`);
  return listStrings(asObject(tryParseJson(call.arguments)))
    .map((text) => findStrayMarker(text, pattern))
    .find(Boolean);
}
