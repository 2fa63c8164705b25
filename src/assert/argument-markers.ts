// A parser that misses the end of a value leaves the call's own markup in it.
import type { ToolCall } from "../core/reply.js";
import type { Format } from "../formats/format.js";
import { asObject, isObject, type Json, tryParseJson } from "../util/json.js";
import { markerPattern } from "./markers.js";

/** Formats close a value with these. A special token may have lost its last bracket. */
const CLOSERS = String.raw`</?｜\w+｜\w*>?|</(?:parameter|arg_value|function|invoke)>`;

export interface StrayMarker {
  marker: string;
  /** It is broken off, or more of a call follows it. A value may be meant to end in one whole marker. */
  isSure: boolean;
}

const listStrings = (value: Json | undefined): string[] => {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(listStrings);
  return isObject(value) ? Object.entries(value).flatMap(([key, each]) => [key, ...listStrings(each)]) : [];
};

/** Any other marker is text to a parser that is inside a value, and a correct server passes it on. */
function canEndValue(marker: string, formats: readonly Format[]): boolean {
  const tokens = formats.flatMap(({ markersInArguments = [], endTokens }) => [
    ...markersInArguments,
    ...endTokens,
  ]);
  return tokens.includes(marker) || new RegExp(CLOSERS).test(marker);
}

/** A file about markup opens what it closes, a sentence has a space before a marker, and a search for a marker holds nothing else. */
function findStrayMarker(text: string, markers: string, formats: readonly Format[]): StrayMarker | undefined {
  const found = new RegExp(markers).exec(text);
  if (!found || !canEndValue(found[0], formats)) return undefined;
  const [marker] = found;
  const before = text.slice(0, found.index);
  const after = text.slice(found.index + marker.length).trimStart();
  if (!before.trim() || /\S $/.test(before)) return undefined;
  const name = marker.replace(/^<\/?|>$/g, "");
  const isPaired = marker.startsWith("</") ? before.includes(`<${name}`) : after.includes(`</${name}`);
  if (isPaired) return undefined;
  if (after === "") return { marker, isSure: marker.startsWith("<") && !marker.endsWith(">") };
  if (!after.startsWith("<")) return undefined;
  return { marker, isSure: new RegExp(`^(?:${markers}|<parameter[= ])`).test(after) };
}

/** `formats` are those that the model may have written. */
export function findMarkerInArguments(call: ToolCall, formats: readonly Format[]): StrayMarker | undefined {
  const markers = `${CLOSERS}|${markerPattern(formats)}`;
  return listStrings(asObject(tryParseJson(call.arguments)))
    .map((text) => findStrayMarker(text, markers, formats))
    .find(Boolean);
}
