import type { Format } from "./format.js";
import { parseOutput } from "./parser.js";

const WORD = "OK";
/** The ways in which formats write a plain answer. The reference parser tells which of them is this format's. */
const LAYOUTS = [`<|channel|>final<|message|>${WORD}`, ` to=user<|message|>${WORD}`, `all\n${WORD}`, WORD];

/** An output that has no say in a fault, for one that lies in the request. */
export function plainAnswer(format: Format | undefined, thinkingOpen: boolean): string {
  if (!format) return WORD;
  const thought = thinkingOpen ? `${WORD}${format.thinking?.close ?? ""}` : "";
  const isPlain = (output: string): boolean =>
    parseOutput(format, output, { thinkingOpen }).reply.content === WORD;
  return LAYOUTS.map((layout) => thought + layout).find(isPlain) ?? thought + WORD;
}
