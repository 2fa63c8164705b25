// Writes what JSON.stringify writes, and also bigints and the spelling of a value that was parsed as written.
import { findDigits, listKeysAsWritten, type Spelt } from "./json-spelling.js";

const SLICE_LENGTH = 2 ** 15;

const isWritable = (value: unknown): boolean => !["undefined", "function", "symbol"].includes(typeof value);

function writeLongString(text: string, emit: (piece: string) => void): void {
  emit('"');
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE_LENGTH;
    // Cut apart, the halves of a surrogate pair would be written as escapes.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    emit(JSON.stringify(text.slice(start, end)).slice(1, -1));
  }
  emit('"');
}

/** Gives the text in pieces, so that a long string is not copied once for each level above it. */
export function writeJson(root: unknown, indent: number, emit: (piece: string) => void): void {
  const step = " ".repeat(indent);

  function writeMembers(holder: Spelt, lineStart: string): void {
    const isList = Array.isArray(holder);
    const keys = isList
      ? [...holder.keys()]
      : listKeysAsWritten(holder).filter((key) => isWritable(holder[key]));
    emit(isList ? "[" : "{");
    for (const [index, key] of keys.entries()) {
      const label = isList ? "" : `${JSON.stringify(key)}${step ? ": " : ":"}`;
      emit(`${index > 0 ? "," : ""}${lineStart}${step}${label}`);
      const digits = findDigits(holder, key);
      if (digits) emit(digits);
      else write(holder[key], lineStart + step);
    }
    emit(`${keys.length > 0 ? lineStart : ""}${isList ? "]" : "}"}`);
  }

  function write(value: unknown, lineStart: string): void {
    const holder = typeof value === "object" ? (value as Spelt | null) : null;
    if (typeof value === "bigint") emit(String(value));
    else if (typeof value === "string" && value.length > SLICE_LENGTH) writeLongString(value, emit);
    else if (!holder) emit(JSON.stringify(value) ?? "null");
    else if (typeof holder.toJSON === "function") write(holder.toJSON(), lineStart);
    else writeMembers(holder, lineStart);
  }

  write(root, step ? "\n" : "");
}

/** Gives the text as UTF-8 in blocks, so that the whole of it is never held as a string. */
export function writeJsonBytes(root: unknown, emit: (block: Uint8Array) => void): void {
  const encoder = new TextEncoder();
  let waiting = "";
  writeJson(root, 0, (piece) => {
    waiting += piece;
    if (waiting.length < SLICE_LENGTH) return;
    emit(encoder.encode(waiting));
    waiting = "";
  });
  emit(encoder.encode(waiting));
}
