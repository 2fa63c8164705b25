// Takes off the escaping that a text may have gone through on its way into a request, in any order and depth.
import { stripVTControlCharacters } from "node:util";

const MAX_LAYERS = 4;
const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", szlig: "ß", oslash: "ø", aelig: "æ" }),
);
/** The entity of a letter with an accent is that letter and one of these names. */
const ACCENTS = new Map(
  Object.entries({
    grave: 0x300,
    acute: 0x301,
    circ: 0x302,
    tilde: 0x303,
    uml: 0x308,
    ring: 0x30a,
    cedil: 0x327,
  }),
);
const CONTROLS = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }));

const fromCode = (code: number): string => (code <= 0x10ffff ? String.fromCodePoint(code) : " ");

/** Any other name is taken for that of a sign, and signs are not compared. */
function fromEntity(name: string): string {
  if (name.startsWith("#")) return fromCode(Number(`0${name.slice(1)}`));
  const accent = ACCENTS.get(name.slice(1));
  return accent ? name.charAt(0) + fromCode(accent) : (ENTITIES.get(name.toLowerCase()) ?? " ");
}

const withoutBackslashes = (text: string): string =>
  text.replace(/\\+(u\p{AHex}{4}|x\p{AHex}{2}|[bfnrt]|)/gu, (_, code: string) =>
    code.length > 1 ? fromCode(Number(`0x${code.slice(1)}`)) : (CONTROLS.get(code) ?? ""),
  );

const withoutEntities = (text: string): string =>
  text.replace(/&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,24});/gi, (_, name: string) => fromEntity(name));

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
