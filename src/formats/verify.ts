// A format fits a template only if it reads that template's own outputs back.
import { isDeepStrictEqual } from "node:util";
import type { Reading } from "../core/reading.js";
import { readTool } from "../core/request.js";
import type { Output } from "../oracle/output.js";
import type { Habits } from "../oracle/probe.js";
import { PROBE_LEAD, PROBE_TURNS, type SampleName } from "../oracle/probe-turns.js";
import type { Turn } from "../oracle/turn.js";
import type { JsonObject } from "../util/json.js";
import { deriveFormat } from "./derive.js";
import type { Format } from "./format.js";
import { isBroken, parseOutput } from "./parser.js";
import { toTurn } from "./rewrite.js";
import { promptOpensThinking } from "./thinking.js";

/** The turn, less the reasoning and the content that the template left out. */
export const shownIn = ({ text }: Output, { reasoning, content, calls }: Turn): Turn => ({
  reasoning: text.includes(reasoning) ? reasoning : "",
  content: text.includes(content) ? content : "",
  calls,
});

/** The format's reading of the output, if that is the turn from which the template wrote it. */
export function readBack(
  format: Format,
  output: Output,
  turn: Turn,
  tools: JsonObject[],
): Reading | undefined {
  const thinkingOpen = promptOpensThinking(format, output.promptEnd);
  const reading = parseOutput(format, output.text, { tools: tools.map(readTool), thinkingOpen });
  const { calls, ...text } = toTurn(reading.reply);
  const read = { ...text, calls: calls.map(({ id, ...call }) => call) };
  return !isBroken(reading) && isDeepStrictEqual(read, shownIn(output, turn)) ? reading : undefined;
}

/** How many of the samples it reads back. Zero unless the call is among them. */
export function scoreFormat(format: Format, { samples }: Habits): number {
  const read = (Object.entries(samples) as [SampleName, Output][]).filter(([name, sample]) =>
    readBack(format, sample, PROBE_TURNS[name], PROBE_LEAD.tools),
  );
  return read.some(([name]) => name === "call") ? read.length : 0;
}

/** The format that reads most. Among equals, one whose patterns match the template comes first, and a derived one last. */
export function findFittingFormat(known: readonly Format[], habits: Habits): Format | undefined {
  const matches = ({ recognise }: Format): boolean => recognise.template.test(habits.template);
  const derived = deriveFormat(habits);
  const candidates = [
    ...known.filter(matches),
    ...known.filter((format) => !matches(format)),
    ...(derived ? [derived] : []),
  ];
  const scores = candidates.map((format) => scoreFormat(format, habits));
  const best = Math.max(...scores);
  return best > 0 ? candidates[scores.indexOf(best)] : undefined;
}
