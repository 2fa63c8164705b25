// Takes off what terminals, Markdown and shells put around a text. Nothing here runs it.
import { stripVTControlCharacters } from "node:util";
import { isProbe } from "../../core/probe-word.js";
import { wordsOfShellLine } from "../../util/text.js";

const FENCE = /^[ \t]*(?:`{3,}|~{3,})[\w-]*[ \t]*$|^[ \t]*<\/?(?:details|summary)>.*$/gm;
const BOX_SIDES = /^[ \t]*[│┃] ?|(?<! ) *[│┃] *$|^[ \t]*[╭╰┌└][─━].*$/gm;

/** The body of a request in a command, as one word in either kind of quotes. */
const QUOTED_BODY =
  /(?<=\s(?:-d|--data(?:-raw|-binary)?|--json|-Body)[\s=]{1,8})(?:\$?'(?:[^']|'\\''|'"'"')*'(?!['"\\])|"\s*\{(?:[^"\\`]|[\\`].)*")/gis;

function unquote(word: string): string {
  const [body = word] = word.startsWith('"')
    ? [word.slice(1, -1).replace(/[\\`](["\\`$])/g, "$1")]
    : wordsOfShellLine(word);
  // Windows PowerShell passes quotes on to a program only if they are escaped once more.
  return /^\s*\{\s*\\"/.test(body) ? body.replace(/\\(["\\])/g, "$1") : body;
}

/** In Markdown, a quotation has a mark on every line. In a terminal, only the user's own line has one. */
const withoutQuoteMarks = (text: string): string =>
  text.replace(/^(?:>.*\n?){2,}/gm, (block) => block.replace(/^> ?/gm, ""));

export function tidy(pasted: string): string {
  const plain = stripVTControlCharacters(pasted).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  // A server's log shows the refusal of our own probe.
  const lines = plain.split("\n").filter((line) => !isProbe(line));
  return withoutQuoteMarks(lines.join("\n"))
    .replace(FENCE, "")
    .replace(BOX_SIDES, "")
    .replaceAll("⎿", " ")
    .replace(QUOTED_BODY, unquote);
}
