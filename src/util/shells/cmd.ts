// One line for the prompt of cmd.exe. A batch file reads `%` in another way.
import { isText, type Part, type ShellSyntax } from "./command.js";

const PLAIN = /^[\w@+=:,./\\-]+$/;
/** A bare `/` or `=` would end the program's name. */
const PLAIN_PROGRAM = /^[\w:.\\-]+$/;
const OPERATOR = /[&|<>^()]/;
const CANNOT_BE_TYPED = /[^\P{Cc}\t]/u;
const NAMES_A_VARIABLE = /%[a-z_][\w()]*(?::.*)?%/i;

const refuse = (what: string): string =>
  `echo cmd.exe cannot take ${what} in this command. Run conform from PowerShell.& cmd /d /c exit 1`;

/** Such a variable is there already. If it is not, setting it would get past the guard. */
const isOwnSecret = (name: string, [part, ...more]: readonly Part[]): boolean =>
  more.length === 0 && typeof part === "object" && "secret" in part && part.secret === name;

const hasText = (parts: readonly Part[], pattern: RegExp): boolean =>
  parts.some((part) => isText(part) && pattern.test(part));

const refer = (part: Exclude<Part, string>): string => `%${"secret" in part ? part.secret : "USERPROFILE"}%`;

/**
 * cmd.exe and the program each read the quotes, and only the program knows `\"`. So quotes are opened and closed
 * as needed: cmd.exe must see each operator inside them, and the program each space.
 * A `^` would not do, since npm's wrappers have the line read twice.
 */
class QuotedLine {
  text = "";
  #isOpenForCmd = false;
  #isOpenForProgram = false;

  addWord(parts: readonly Part[], plain: RegExp): void {
    if (this.text !== "") this.text += " ";
    if (parts.length === 0) this.text += '""';
    else if (parts.every(isText) && plain.test(parts.join(""))) this.text += parts.join("");
    else this.#addQuoted(parts.flatMap((part): Part[] => (isText(part) ? [...part] : [part])));
  }

  #addQuoted(pieces: readonly Part[]): void {
    if (!this.#isOpenForCmd) this.#switchQuotes();
    for (const [at, piece] of pieces.entries()) {
      if (this.#needsSwitch(piece, pieces[at - 1])) this.#switchQuotes();
      if (piece === '"') this.#addQuote('\\"');
      else this.text += isText(piece) ? piece : refer(piece);
    }
    if (this.#isOpenForProgram) this.#switchQuotes();
  }

  #needsSwitch(piece: Part, previous: Part | undefined): boolean {
    if (!isText(piece)) return "secret" in piece ? !this.#isOpenForCmd : !this.#isOpenForProgram;
    if (OPERATOR.test(piece)) return !this.#isOpenForCmd;
    if (/[ \t]/.test(piece)) return !this.#isOpenForProgram;
    // No variable's name begins with a quote.
    return previous === "%";
  }

  #switchQuotes(): void {
    this.#addQuote('"');
    this.#isOpenForProgram = !this.#isOpenForProgram;
  }

  /** In front of a quote, two backslashes stand for one. */
  #addQuote(quote: string): void {
    this.text = this.text.replace(/\\+$/, "$&$&") + quote;
    this.#isOpenForCmd = !this.#isOpenForCmd;
  }
}

function writeWords(words: readonly Part[][], plainFirst: RegExp): string {
  const line = new QuotedLine();
  for (const [at, parts] of words.entries()) line.addWord(parts, at === 0 ? plainFirst : PLAIN);
  return line.text;
}

function writeAssignment(name: string, value: readonly Part[]): string {
  if (!hasText(value, /["%]/))
    return `set "${name}=${value.map((part) => (isText(part) ? part : refer(part))).join("")}"`;
  const withCarets = (text: string): string => text.replace(/["&|<>^()]|(?<=%)./gu, "^$&");
  return `set ^"${name}=${value.map((part) => (isText(part) ? withCarets(part) : refer(part))).join("")}^"`;
}

export const cmd: ShellSyntax = {
  writeArguments: (words) => writeWords(words, PLAIN),
  writeCommand({ variables, words }, secrets) {
    const values = variables.flatMap(({ value }) => value);
    if (hasText([...values, ...words.flat()], CANNOT_BE_TYPED)) return refuse("the line break");
    if (hasText(values, NAMES_A_VARIABLE)) return refuse("the percent signs of a variable");
    const assigned = variables.filter(({ name, value }) => !isOwnSecret(name, value));
    return [
      ...secrets.map((name) => `(if not defined ${name} echo Set ${name} first.) & `),
      ...assigned.map(({ name, value }) => `${writeAssignment(name, value)} && `),
      // An unset variable would stay as it is written, and its name would be the server's key.
      ...secrets.map((name) => `if defined ${name} `),
      writeWords(words, PLAIN_PROGRAM),
    ].join("");
  },
  // A line may end inside quotes, where `&&` would be text.
  separator: "\n",
};
