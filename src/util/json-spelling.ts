// What a JavaScript value forgets of its JSON text: how a number was written, and the order of keys that are numbers.
// Both can reach a model's prompt. They are noted on the object under a symbol, which a spread copies.

export const SPELLING = Symbol("spelling");

export interface Spelling {
  /** In the order of the text. */
  keys?: string[];
  /** By key or index: the numbers that JavaScript would write otherwise, such as `1.0`. */
  numbers?: Map<string | number, string>;
}

export type Spelt = { [key: string]: unknown; [SPELLING]?: Spelling };

/** An object or array whose end the scan has not reached. */
interface Open {
  value: Spelt;
  /** The key or index of the member that is being read. */
  at: string | number;
  keys: string[];
  numbers?: Spelling["numbers"];
}

/** The index of the quote that ends the string which begins at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

export function exactNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || !/^-?\d+$/.test(digits) ? number : BigInt(digits);
}

const readMember = ({ value, at }: Open): unknown => (Object.hasOwn(value, at) ? value[at] : undefined);

function open(holder: Open, bracket: string): Open {
  // Of a key that stands twice only the last value is there, and the earlier one may have another type.
  const inner = readMember(holder);
  const isList = bracket === "[";
  const fits = typeof inner === "object" && inner !== null && Array.isArray(inner) === isList;
  return { value: (fits ? inner : {}) as Spelt, at: isList ? 0 : "", keys: [] };
}

function readNumber(holder: Open, digits: string): void {
  if (!["number", "bigint"].includes(typeof readMember(holder))) return;
  const number = exactNumber(digits);
  holder.value[holder.at] = number;
  if (String(number) === digits) holder.numbers?.delete(holder.at);
  else holder.numbers = (holder.numbers ?? new Map()).set(holder.at, digits);
}

function noteSpelling({ value, keys, numbers }: Open): void {
  const hasNumericKey = keys.some((key) => /^\d+$/.test(key));
  if (hasNumericKey || numbers || value[SPELLING])
    value[SPELLING] = { keys: hasNumericKey ? [...new Set(keys)] : undefined, numbers };
}

/** Lets the native parser build the value, and then goes through the text for what that parser lost. */
export function parseExactly(text: string, { keepsSpelling }: { keepsSpelling: boolean }): unknown {
  const root: Spelt = { 0: JSON.parse(text) };
  const outer: Open[] = [];
  let current: Open = { value: root, at: 0, keys: [] };
  let lastString = "";
  const tokens = /["{}[\],:]|-?\d[\d.eE+-]*/g;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(text, match.index) + 1;
      lastString = text.slice(match.index, tokens.lastIndex);
    } else if (token === ":") {
      current.at = JSON.parse(lastString) as string;
      current.keys.push(current.at);
    } else if (token === ",") {
      if (typeof current.at === "number") current.at++;
    } else if (token === "{" || token === "[") {
      outer.push(current);
      current = open(current, token);
    } else if (token === "}" || token === "]") {
      if (keepsSpelling) noteSpelling(current);
      current = outer.pop() as Open;
    } else readNumber(current, token);
  }
  return root[0];
}

/** The object's keys: those that its text had in that order, and then the new ones. */
export function listKeysAsWritten(object: Spelt): string[] {
  const written = object[SPELLING]?.keys?.filter((key) => Object.hasOwn(object, key));
  return written ? [...new Set([...written, ...Object.keys(object)])] : Object.keys(object);
}

/** How the text wrote this member, if it is a number that has not been changed since. */
export function findDigits(holder: Spelt, key: string | number): string | undefined {
  const digits = holder[SPELLING]?.numbers?.get(key);
  return digits !== undefined && Object.is(exactNumber(digits), holder[key]) ? digits : undefined;
}
