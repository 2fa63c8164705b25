// The package has types, but its `exports` do not lead to them.
declare module "windows-1252" {
  /** Throws on a character that the charset lacks. */
  export function encode(text: string): Uint16Array;
}
