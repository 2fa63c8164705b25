// Takes off the escaping that a text may have gone through on its way into a request, in any order and depth.
import { stripVTControlCharacters } from "node:util";

/** Stands for a character that was written as an entity whose name we do not know. */
export const UNKNOWN_CHARACTER = "\uFFFD";

const MAX_LAYERS = 4;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " }));
const CONTROLS = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }));

const fromCode = (code: number): string =>
  code <= 0x10ffff ? String.fromCodePoint(code) : UNKNOWN_CHARACTER;

const withoutBackslashes = (text: string): string =>
  text.replace(/\\+(u\p{AHex}{4}|x\p{AHex}{2}|[bfnrt]|)/gu, (_, code: string) =>
    code.length > 1 ? fromCode(Number(`0x${code.slice(1)}`)) : (CONTROLS.get(code) ?? ""),
  );

const withoutEntities = (text: string): string =>
  text.replace(/&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,24});/gi, (_, name: string) =>
    name.startsWith("#")
      ? fromCode(Number(`0${name.slice(1)}`))
      : (ENTITIES.get(name.toLowerCase()) ?? UNKNOWN_CHARACTER),
  );

const withoutPercents = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());

/** Colours, carriage returns and what `cat -A` shows in their place. */
const withoutTerminalMarks = (text: string): string =>
  stripVTControlCharacters(text).replace(/\r|\^M(?=\$?$)|\^I/gm, (mark) => (mark === "^I" ? "\t" : ""));

/** It loses backslashes and more that was meant literally, so compare its result only with another of its results. */
export function withoutEscapes(text: string): string {
  let plain = text;
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const inner = withoutPercents(withoutEntities(withoutBackslashes(plain)));
    if (inner === plain) break;
    plain = inner;
  }
  return withoutTerminalMarks(plain).normalize("NFKC");
}
