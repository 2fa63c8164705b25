// Finds by trial how a template wants its messages, and has it write a few turns of words that occur nowhere else.
import { findEndings } from "./endings.js";
import { type Output, toOutput } from "./output.js";
import { PROBE, PROBE_LEAD, PROBE_TURNS, type SampleName } from "./probe-turns.js";
import type { Rendering } from "./rendering.js";
import {
  type Conventions,
  type Lead,
  type RenderFailure,
  type Turn,
  type WrittenTurn,
  writeTurn,
} from "./turn.js";

/** What trials have shown of a template. */
export interface Habits {
  template: string;
  conventions: Conventions;
  /** The texts with which it ends a turn. */
  endings: string[];
  /** The outputs of the probe turns. One that the template refuses is left out. */
  samples: Record<"answer" | "call", Output> & Partial<Record<SampleName, Output>>;
}

/** `error` is the renderer's. Without one, the template renders, but shows no call. */
export type ProbeFailure = { error?: string };

const REASONING_FIELDS = [
  "reasoning_content",
  "thinking",
  "reasoning",
  "tool_plan",
  "thought",
  "parts",
  "inline",
];

/** The likeliest come first. */
function* callConventions(): Generator<Conventions> {
  for (const toolsAsText of [false, true])
    for (const nameInId of [false, true])
      for (const noContent of ["", null] as const)
        for (const form of ["object", "string"] as const)
          yield { arguments: form, noContent, nameInId, toolsAsText };
}

function showsCall({ text }: WrittenTurn): boolean {
  const encodedTwice = text.includes(`\\"${PROBE.keys[0]}`);
  return text.includes(PROBE.names[0]) && text.includes(PROBE.values[1]) && !encodedTwice;
}

function* findCallConventions(): Rendering<Conventions | ProbeFailure> {
  const errors: string[] = [];
  let tried = 0;
  for (const conventions of callConventions()) {
    const written = yield* writeTurn(PROBE_LEAD, PROBE_TURNS.call, conventions, true);
    if ("error" in written) errors.push(written.error);
    else if (showsCall(written)) return conventions;
    tried++;
  }
  return { error: errors.length === tried ? errors[0] : undefined };
}

function showsReasoning({ text, promptEnd }: WrittenTurn): boolean {
  const printsPartsAsData = /["']thinking["']/.test(text);
  const opensTwice = promptEnd.trimEnd().endsWith("<think>") && text.includes("<think>");
  return text.includes(PROBE.reasoning) && !printsPartsAsData && !opensTwice;
}

function* findReasoningField(template: string, conventions: Conventions): Rendering<string | undefined> {
  // Any template prints think tags that stand in the content, but only one that names them has a model that thinks.
  const fields = REASONING_FIELDS.filter((field) => field !== "inline" || template.includes("</think>"));
  for (const reasoning of fields) {
    const call = yield* writeTurn(PROBE_LEAD, PROBE_TURNS.call, { ...conventions, reasoning }, true);
    if ("error" in call || !showsCall(call)) continue;
    if (showsReasoning(call)) return reasoning;
    const answer = yield* writeTurn(PROBE_LEAD, PROBE_TURNS.answer, { ...conventions, reasoning }, true);
    if (!("error" in answer) && showsReasoning(answer) && answer.text.includes(PROBE.content))
      return reasoning;
  }
  return undefined;
}

/** Prompt and history part where the prompt has closed a think block that the history fills. */
function* withEffortIfNeeded(template: string, conventions: Conventions): Rendering<Conventions> {
  if (!conventions.reasoning || !template.includes("reasoning_effort")) return conventions;
  for (const tried of [conventions, { ...conventions, needsEffort: true }]) {
    const call = yield* writeTurn(PROBE_LEAD, PROBE_TURNS.call, tried, true);
    if (!("error" in call) && call.promptOnly === "") return tried;
  }
  return conventions;
}

export function* probeTemplate(template: string): Rendering<Habits | ProbeFailure> {
  const forCalls = yield* findCallConventions();
  if (!("arguments" in forCalls)) return forCalls;
  const reasoning = yield* findReasoningField(template, forCalls);
  const conventions = yield* withEffortIfNeeded(template, { ...forCalls, reasoning });
  const written = new Map<SampleName, WrittenTurn>();
  for (const name of Object.keys(PROBE_TURNS) as SampleName[]) {
    const turn = yield* writeTurn(PROBE_LEAD, PROBE_TURNS[name], conventions, true);
    if (!("error" in turn)) written.set(name, turn);
  }
  const [answer, call] = [written.get("answer"), written.get("call")];
  if (!answer?.text.includes(PROBE.content) || !call) return {};
  const endings = findEndings(answer, [call, written.get("twoCalls") ?? call]);
  const samples = [...written].map(([name, turn]) => [
    name,
    toOutput(turn, PROBE_TURNS[name], template, endings),
  ]);
  return { template, conventions, endings, samples: Object.fromEntries(samples) };
}

export const hasHabits = (probed: Habits | ProbeFailure): probed is Habits => "samples" in probed;

/** Has the template write any turn, as its model would. */
export function* writeOutput(
  { template, conventions, endings }: Habits,
  lead: Lead,
  turn: Turn,
  thinks: boolean,
): Rendering<Output | RenderFailure> {
  const written = yield* writeTurn(lead, turn, conventions, thinks);
  if ("error" in written) return written;
  const output = toOutput(written, turn, template, endings);
  const hasOurThinkBlock = conventions.reasoning === "inline" && turn.reasoning !== "";
  return hasOurThinkBlock
    ? { ...output, guess: "the template has no field for reasoning, so the think block is ours" }
    : output;
}
