// Has a template write one scenario on one renderer, and checks that all of the scenario is in what it wrote.
import type { Format } from "../../formats/format.js";
import { promptOpensThinking } from "../../formats/thinking.js";
import { readBack, shownIn } from "../../formats/verify.js";
import type { Output } from "../../oracle/output.js";
import { type Habits, writeOutput } from "../../oracle/probe.js";
import { PROBE } from "../../oracle/probe-turns.js";
import type { Rendering } from "../../oracle/rendering.js";
import type { Lead, Turn } from "../../oracle/turn.js";
import type { JsonObject } from "../../util/json.js";
import type { Scenario } from "../scenarios.js";

/** For a model that cannot be told not to think. */
const SHORT_THOUGHT = "That is simple.";

export interface WrittenScenario {
  output: Output;
  /** What the output says. */
  turn: Turn;
  /** Its reasoning is there only because the model cannot do without. */
  hasFillerReasoning: boolean;
  /** How the template's thinking switches were set. Undefined if it has no thinking. */
  thinks?: boolean;
}

export interface Unwritten {
  why: string;
  /** What the template wrote all the same. */
  written?: Output;
  /** A request with these tools does not render at all. */
  failsOnTools?: boolean;
}

const canThink = ({ samples }: Habits): boolean =>
  [samples.answer, samples.call].some(({ text }) => text.includes(PROBE.reasoning));

function findOmission(
  { text }: Output,
  { reasoning = "", content = "", calls = [] }: Scenario,
): string | undefined {
  if (!text.includes(reasoning)) return "The template does not write the reasoning of such a turn.";
  if (calls.some(({ name }) => !text.includes(name)))
    return "The template does not write all of these calls.";
  return text.includes(content) ? undefined : "The template does not write the text of such a turn.";
}

function withDoubts(output: Output, turn: Turn, tools: JsonObject[], format?: Format): Output | Unwritten {
  if (!format)
    return { ...output, guess: output.guess ?? "no parser of ours reads this template's calls back" };
  const reading = readBack(format, output, turn, tools);
  if (!reading)
    return {
      why: "What the template writes for this turn does not read back as the same turn.",
      written: output,
    };
  const [ambiguity] = reading.ambiguities;
  return {
    ...output,
    guess: output.guess ?? (ambiguity && `correct parsers read it in different ways (${ambiguity.message})`),
  };
}

export function* writeScenario(
  scenario: Scenario,
  lead: Lead,
  habits: Habits,
  format: Format | undefined,
): Rendering<WrittenScenario | Unwritten> {
  const { reasoning = "", content = "", calls = [], thinkingOff } = scenario;
  if ((reasoning || thinkingOff) && !canThink(habits)) return { why: "The template shows no thinking." };

  let turn: Turn = { reasoning, content, calls };
  let output = yield* writeOutput(habits, lead, turn, reasoning !== "");
  const mustThink = !reasoning && "text" in output && format && promptOpensThinking(format, output.promptEnd);
  if (mustThink && thinkingOff) return { why: "The template's thinking cannot be switched off." };
  if (mustThink) {
    turn = { ...turn, reasoning: SHORT_THOUGHT };
    output = yield* writeOutput(habits, lead, turn, true);
  }
  if ("error" in output)
    return {
      why: `The template could not be rendered for this turn: ${output.error}`,
      failsOnTools: output.inRequest && !lead.earlier,
    };

  const omission = findOmission(output, { ...scenario, reasoning: turn.reasoning });
  if (omission) return { why: omission };
  const checked = withDoubts(output, turn, lead.tools, format);
  if ("why" in checked) return checked;
  const thinks = canThink(habits) ? turn.reasoning !== "" : undefined;
  return {
    output: checked,
    turn: shownIn(output, turn),
    hasFillerReasoning: turn.reasoning !== reasoning,
    thinks,
  };
}
