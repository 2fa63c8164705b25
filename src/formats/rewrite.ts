// Has a template write again what a parser has read in an output. Where the two agree, the output is the template's own.
import type { Reply } from "../core/reply.js";
import type { Tool } from "../core/request.js";
import { type Habits, writeOutput } from "../oracle/probe.js";
import { PROBE_LEAD } from "../oracle/probe-turns.js";
import type { Rendering } from "../oracle/rendering.js";
import type { Turn } from "../oracle/turn.js";
import { asObject, tryParseJson } from "../util/json.js";

export const toTurn = ({ reasoning, content, calls }: Reply): Turn => ({
  reasoning: reasoning.trim(),
  content: content.trim(),
  calls: calls.map(({ id, name, arguments: text }) => ({
    id: id ?? undefined,
    name,
    arguments: asObject(tryParseJson(text)),
  })),
});

/** The outputs for this turn with thinking on and off, as far as the template writes it. */
export function* rewriteTurn(habits: Habits, turn: Turn, tools: readonly Tool[]): Rendering<string[]> {
  const called = tools.filter(({ name }) => turn.calls.some((call) => call.name === name));
  const definitions = called.map((tool) => ({ type: "function", function: { ...tool } }));
  const lead = called.length > 0 ? { ask: PROBE_LEAD.ask, tools: definitions } : PROBE_LEAD;
  const texts: string[] = [];
  for (const thinks of [true, false]) {
    const output = yield* writeOutput(habits, lead, turn, thinks);
    if ("text" in output) texts.push(output.text);
  }
  return texts;
}

export function* writesExactly(
  habits: Habits,
  output: string,
  read: Reply,
  tools: readonly Tool[],
): Rendering<boolean> {
  const texts = yield* rewriteTurn(habits, toTurn(read), tools);
  return texts.some((text) => text.trim() === output.trim());
}
