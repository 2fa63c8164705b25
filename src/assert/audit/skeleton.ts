/**
 * The letters and digits of a text, with its escapes undone. A template may quote, escape, trim and
 * re-space what it prints, and the skeleton stays the same.
 */
export function skeleton(text: string): string {
  return text
    .replace(/\\+(?:u(\p{AHex}{4})|[bfnrt])?/gu, (_, hex) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "",
    )
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .toUpperCase();
}
