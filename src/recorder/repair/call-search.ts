// Finds a call in a text that holds it as markup of any format. A quoted call has numbers or prefixes on its lines,
// which no parser reads, so this looks for the tool's name where markup puts one, and for each value close by.
import type { ToolCall } from "../../core/reply.js";
import type { Format } from "../../formats/format.js";
import { remember } from "../../util/remember.js";
import { anyOf, escapeRegExp } from "../../util/text.js";
import { withoutEscapes } from "./unescape.js";

/** The longest prefix of a line, such as a path and a line number. */
const MAX_PREFIX = 200;
/** Room for the call's tags, and for arguments that only the quoted call has. */
const SLACK = 2000;
/** So much of a call identifies it. What is left unchecked can only make it count as found. */
const MAX_LINES = 64;
const LINE_END = 400;
/** A long text is unescaped in parts, so that it is never copied whole. */
const PART_LENGTH = 2 ** 20;
/** How many characters an escape may take in place of one. */
const MAX_GROWTH = 8;

const LETTER = String.raw`[\p{L}\p{N}]`;
const OTHER = String.raw`[^\p{L}\p{N}]`;
const SIGN = String.raw`[^\p{L}\p{N}\n]`;
const NEXT_LINE = String.raw`${SIGN}{0,8}\n[^\n]{0,${MAX_PREFIX}}?`;

const CLOSER = String.raw`[<})\]]`;
const NEXT_VALUE = String.raw`,(?:(?! *\p{L})| *(?:\w+ *[=:]|true|false|null|none))`;
/** In markup, a value is followed by a tag, a closing bracket or another value. In prose it is not. */
const VALUE_END = `${SIGN}{0,8}(?:${CLOSER}|${NEXT_VALUE}|(?:${NEXT_LINE}){1,3}${CLOSER})`;
/** A string, with the colon that makes it a key, or a number or a boolean. */
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|true|false/g;

const ARGUMENTS_KEY = /(?:arguments|parameters|args|input)["']?\s*:(?!\s*\{[^{}]*type["']\s*:\s*["']object)/;
const AFTER_NAME_KEY = /(?:name|tool|function)["']?\s*:\s*["']?(?:functions\.)?$/;
const IN_ATTRIBUTE = /(?:<[^<>\n]*=\s*["']?|\b(?:name|tool|to)=["']?)(?:functions\.)?$/;
/** As in Functionary's first call, whose marker the prompt supplies. */
const ABOVE_OBJECT = new RegExp(String.raw`^\$?\n[^\n]{0,${MAX_PREFIX}}?\{`);
const IN_PYTHON_LIST = new RegExp(String.raw`(?:\[|\),)\s*$|[[)]${NEXT_LINE}$`, "u");

/** The words of a line in their order, whatever escaping has made of the signs around them. */
function linePattern(line: string): string {
  const end = line.trim().slice(-LINE_END);
  const words = end.match(new RegExp(`${LETTER}+`, "gu"));
  if (!words) return escapeRegExp(end);
  const lastSigns = end.split(new RegExp(LETTER, "u")).at(-1) ?? "";
  return `${words.join(`${OTHER}+`)}${SIGN}{0,${lastSigns.length}}`;
}

/** Each line is looked for alone, since anything may stand in front of it. */
function listLinePatterns(value: string): string[] {
  const lines = withoutEscapes(value).split("\n");
  const patterns = lines.filter((line) => line.trim()).map(linePattern);
  return lines.length === 1 ? patterns.map((pattern) => pattern + VALUE_END) : patterns;
}

/** What must stand in a text that holds these arguments. Keys are left out, as a model may correct them. */
function listValuePatterns(json: string): string[] {
  return [...json.matchAll(JSON_TOKEN)].flatMap(([token, text, colon]) => {
    if (text) return colon ? [] : listLinePatterns(JSON.parse(text));
    const spellings = anyOf([token, String(JSON.parse(token))]);
    return String.raw`(?<![\d.])0*(?:${spellings})(?:\.0+|(?<=\.\d+)0+)?${VALUE_END}`;
  });
}

/** Answers for places that only move forward, and so reads the text once. */
function followMatches(pattern: RegExp, text: string): (from: number) => number {
  let found = -1;
  return (from) => {
    if (found >= from) return found;
    pattern.lastIndex = from;
    found = pattern.exec(text)?.index ?? Infinity;
    return found;
  };
}

const plainMarkers = new WeakMap<Format, string[]>();

const listPlainMarkers = (format: Format): string[] =>
  remember(plainMarkers, format, () => [...format.callOpeners, ...format.markers].map(withoutEscapes));

const listMarkers = (formats: readonly Format[]): string =>
  anyOf([...new Set(formats.flatMap(listPlainMarkers))]);

export class CallSearch {
  readonly #name: RegExp;
  readonly #lines: RegExp[];
  /** How far from the name a value can stand. */
  readonly #reach: number;
  readonly #afterMarker: RegExp;

  constructor(call: ToolCall, formats: readonly Format[]) {
    const lines = listValuePatterns(call.arguments);
    const name = escapeRegExp(withoutEscapes(call.name));
    this.#name = new RegExp(String.raw`(?<!\w)${name}(?![\w-])`, "gu");
    this.#lines = lines.slice(0, MAX_LINES).map((line) => new RegExp(line, "giu"));
    this.#reach =
      SLACK + call.arguments.length + MAX_PREFIX * (lines.length + call.arguments.split("\\n").length);
    const atOnce = String.raw`(?:${listMarkers(formats)})(?:${SIGN}*(?:\w+[.:])?|${NEXT_LINE})$`;
    // A declared format may put anything between its opener and the name.
    const declared = `(?:${listMarkers(formats.filter(({ declaration }) => declaration))})[^]*$`;
    this.#afterMarker = new RegExp(`${atOnce}|${declared}`, "u");
  }

  isIn(text: string): boolean {
    const overlap = 2 * MAX_GROWTH * this.#reach;
    const step = Math.max(PART_LENGTH, overlap);
    for (let start = 0; start < text.length; start += step)
      if (this.#isInPlain(withoutEscapes(text.slice(start, start + step + overlap)))) return true;
    return false;
  }

  #isInPlain(text: string): boolean {
    const follow = () => this.#lines.map((line) => followMatches(line, text));
    const [afterName, aroundName] = [follow(), follow()];
    for (const { 0: name, index } of text.matchAll(this.#name)) {
      const [end, limit] = [index + name.length, index + this.#reach];
      const earliest = Math.max(0, index - this.#reach);
      if (!aroundName.every((next) => next(earliest) < limit)) continue;
      const before = text.slice(Math.max(0, index - 2 * MAX_PREFIX), index);
      const after = text.slice(end, end + 2 * MAX_PREFIX);
      const isJson = AFTER_NAME_KEY.test(before);
      const argumentsMayComeFirst = isJson && ARGUMENTS_KEY.test(text.slice(earliest, index));
      if (argumentsMayComeFirst) return true;
      const isCall = isJson ? this.#isJsonCall(before, after) : this.#isOtherCall(before, after);
      if (isCall && afterName.every((next) => next(end) < limit)) return true;
    }
    return false;
  }

  /** Any object may have a name. That of a call has arguments too, or follows a marker. */
  #isJsonCall(before: string, after: string): boolean {
    return ARGUMENTS_KEY.test(after) || this.#afterMarker.test(before.replace(AFTER_NAME_KEY, ""));
  }

  #isOtherCall(before: string, after: string): boolean {
    if (IN_ATTRIBUTE.test(before) || ABOVE_OBJECT.test(after)) return true;
    if (after.startsWith("(") && IN_PYTHON_LIST.test(before)) return true;
    const isInSentence = /^ +\p{L}/u.test(after);
    return !isInSentence && this.#afterMarker.test(before);
  }
}
