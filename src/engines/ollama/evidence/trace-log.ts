// With OLLAMA_DEBUG=2, Ollama logs each prompt and all that its built-in parsers are given. No line names its request.
import { decodeBytes } from "../../process-log.js";

const RECORD = /^time=(\S+) level=(\w+) source=\S+ msg=("(?:[^"\\]|\\.)*"|\S+) ?/;
const GO_ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U(\p{AHex}{8})|(.))/gu;
const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
/** Exchanges collect theirs as soon as they end. */
const KEPT_GENERATIONS = 16;

/** Go quotes a value only where it must. */
function unquote(value: string): string {
  if (!value.startsWith('"')) return value;
  return value.slice(1, -1).replace(GO_ESCAPE, (_, byte, short, long, letter) => {
    const hex = byte ?? short ?? long;
    return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (CONTROLS[letter] ?? letter);
  });
}

/** One run of a model. */
export interface Generation {
  /** When it began, by `Date.now()`. */
  at: number;
  prompt?: string;
  /** Undefined unless a built-in parser read it. */
  output?: string;
  done: boolean;
}

export class TraceLog {
  readonly #generations: Generation[] = [];

  constructor(readonly onComplaint: (text: string) => void) {}

  /** `bytes` has one character for each byte of the line. */
  read(bytes: string): void {
    const [head, time = "", level, quoted = ""] = RECORD.exec(bytes) ?? [];
    if (head === undefined) return;
    const message = unquote(quoted);
    const fields = decodeBytes(bytes.slice(head.length));
    const current = this.#generations.at(-1);
    if (level === "WARN" || level === "ERROR") this.onComplaint(`${message} ${fields}`.trim());
    else if (level === "DEBUG" && message.endsWith("completion request")) this.#begin(Date.parse(time));
    else if (!current) return;
    else if (message === "completion request") current.prompt = unquote(fields.replace(/^prompt=/, ""));
    else if (message === "builtin parser input")
      current.output = (current.output ?? "") + unquote(fields.replace(/^parser=\S+ content=/, ""));
    else if (message === "builtin parser output") current.done = fields.endsWith(" done=true");
  }

  /** The generation that began in this time, if there is just one. */
  onlyOneBetween(from: number, to: number): Generation | undefined {
    const begun = this.#generations.filter(({ at }) => at >= from && at <= to);
    return begun.length === 1 ? begun[0] : undefined;
  }

  #begin(at: number): void {
    if (this.#generations.push({ at, done: false }) > KEPT_GENERATIONS) this.#generations.shift();
  }
}
