import { expect } from "vitest";
import { callValue } from "../../src/core/expectation.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";

const PLAIN = { content: "", reasoning: "", calls: [], flaw: "none", open: false };

function summarise({ reply, malformations, ambiguities }) {
  const isClear = malformations.every(({ intentClear }) => intentClear);
  const flaw = isClear ? "clear" : "unclear";
  return {
    content: reply.content,
    reasoning: reply.reasoning,
    calls: reply.calls.map(callValue),
    flaw: malformations.length === 0 ? "none" : flaw,
    open: ambiguities.length > 0,
  };
}

/**
 * Checks a row's output, whole and one character at a time. A row has what it shows, the output, what differs
 * from an empty, well-formed and unambiguous reading, and perhaps a context.
 */
export function expectReading(id, tools, [, output, expected, context]) {
  for (const input of [output, output.split("")]) {
    const reading = parseOutput(builtinFormats.get(id), input, { tools, ...context });
    expect(summarise(reading)).toEqual({ ...PLAIN, ...expected });
  }
}
