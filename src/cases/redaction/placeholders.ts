// A placeholder is as long as its secret, however both are escaped. Offsets and spans therefore need no correction.

/** What JSON or a template may write as an escape stays, and so does an escape itself. */
const KEPT = /\\u\p{AHex}{4}|\\[bfnrt]|["'\\/&<>\s\p{Cc}]/gu;
const TO_FULL_WIDTH = 0xfee0;

/** `write` gives the ASCII text for that many characters. */
function shapedLike(secret: string, write: (length: number) => string): string {
  const hidden = secret.split(KEPT);
  const kept = secret.match(KEPT) ?? [];
  const filler = write(hidden.join("").length);
  let used = 0;
  function replaceUnit(unit: string): string {
    const code = filler.charCodeAt(used++);
    return String.fromCharCode(unit > "~" ? code + TO_FULL_WIDTH : code);
  }
  return hidden.map((part, at) => part.replace(/./gs, replaceUnit) + (kept[at] ?? "")).join("");
}

const numbered = (start: string, number: number): string =>
  (start.slice(0, -String(number).length) + number).slice(-start.length);

/** It keeps the secret's alphabet too, since a schema may ask for that. */
export function placeholderFor(secret: string, number: number): string {
  const filler = /^[\da-f]+$/i.test(secret) ? "0" : /[a-z]/.test(secret) ? "x" : "X";
  const first = /^\d+$/.test(secret) ? "1" : filler;
  return shapedLike(secret, (length) => numbered(first.padEnd(length, filler), number));
}

export const homePlaceholderFor = (name: string, number: number): string =>
  shapedLike(name, (length) => numbered("user".padEnd(length, "0").slice(0, length), number));

const fillerOf = (text: string): string => text.replace(KEPT, "").normalize("NFKC");

/** Ours, or what people write in examples. */
export const isPlaceholder = (text: string): boolean => /^(?:x+|X+|1?0{3,})\d{0,4}$/.test(fillerOf(text));

export const isHomePlaceholder = (name: string): boolean =>
  /^(?:(?:u|us|use|user)\d+|\d)$/.test(fillerOf(name));
