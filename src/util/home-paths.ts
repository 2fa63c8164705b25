import { shellQuoted } from "./text.js";

/** One word of a POSIX shell's command line, in which `~/` leads to the home folder even inside a value. */
export function quoteWithHome(word: string): string {
  const parts = word.split(/(?<=^|[\s=])~(?=\/)/);
  return parts.map((part) => part && shellQuoted(part)).join('"$HOME"') || shellQuoted("");
}
