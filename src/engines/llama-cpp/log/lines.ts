// Cuts a log into lines, and takes off what a router, Docker or journald has put in front of each.
import { LineSplitter, MAX_LINE_BYTES } from "../../process-log.js";

export const COLOURS = "(?:\\x1b\\[[\\d;]*m)*";
const ISO_TIME = "\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[+-][\\d:]+)";
const JOURNAL_TIME = `(?:${ISO_TIME}|\\w+\\.? +\\d\\d? \\d\\d:\\d\\d:[\\d.]+|\\[ *\\d+\\.\\d+\\])`;
const JOURNAL = `${JOURNAL_TIME} \\S+ (?<unit>[^\\s[:]+)(?:\\[\\d+\\])?:(?: |$)`;
const COMPOSE = `${COLOURS}(?<service>[\\w.-]+) +\\|(?:${COLOURS} |$)${COLOURS}`;
const DOCKER_TIME = `${ISO_TIME}(?: |$)`;
const TRANSPORT = new RegExp(`^(?:${JOURNAL}|(?:${COMPOSE})?(?:${DOCKER_TIME})?)`);
const CHILD = /^\[([ \d]{4}\d)\](?: |$)/;
/** A router forwards a long line in pieces of one of these sizes, each with its own prefix. */
const ROUTER_PIECE_BYTES = [4095, 131_071];

export interface LogLine {
  /** Names the process that wrote it. */
  source: string;
  /** Its bytes, one character each. */
  text: string;
  fromRouterChild: boolean;
  /** It went through journald, which drops empty lines and the spaces that end a line. */
  trimmed: boolean;
}

export class LogLines {
  readonly #splitter = new LineSplitter();
  /** The first pieces of a long line, by the port of the router's child. */
  readonly #pieces = new Map<string, string>();

  constructor(readonly onLine: (line: LogLine) => void) {}

  write(chunk: Buffer): void {
    for (const line of this.#splitter.split(chunk)) this.#unwrap(line);
  }

  #unwrap(line: string): void {
    const { 0: prefix = "", groups: { unit, service } = {} } = TRANSPORT.exec(line) ?? {};
    const source = unit ?? service ?? "";
    const trimmed = unit !== undefined;
    let rest = line.slice(prefix.length);
    for (let child = CHILD.exec(rest); child; child = CHILD.exec(rest)) {
      const [{ length }, port = ""] = child;
      const cut = ROUTER_PIECE_BYTES.find((size) => CHILD.test(rest.slice(length + size, length + size + 8)));
      const text = (this.#pieces.get(port) ?? "") + rest.slice(length, cut && length + cut);
      if (cut === undefined) {
        this.#pieces.delete(port);
        this.onLine({ source: `${source} ${port}`, text, fromRouterChild: true, trimmed });
        return;
      }
      if (text.length <= MAX_LINE_BYTES) this.#pieces.set(port, text);
      rest = rest.slice(length + cut);
    }
    this.onLine({ source, text: rest, fromRouterChild: false, trimmed });
  }
}
