// Shrinks a case for as long as it shows the same fault.

import type { Judge } from "../../assert/judge.js";
import type { Case } from "../../cases/schema.js";
import { type Finding, fingerprintOf } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { readOutput } from "../../formats/subject-reading.js";
import { type Run, runOn } from "../../replay/runner.js";
import type { Target } from "../../replay/target.js";
import { type FailingCase, toSubject } from "../failure/failing-case.js";
import { secondOpinion } from "../failure/second-opinion.js";
import { dropArguments, shrinkStrings } from "./arguments.js";
import {
  dropMessageParts,
  dropPastCalls,
  dropTurns,
  shrinkMessageTexts,
  shrinkPastArguments,
} from "./history.js";
import { answerPlainly, cutEarlier, dropCalls, dropTexts, shrinkTexts } from "./output.js";
import { allAtOnce, type Pass, Reduction, sizeOf } from "./reduction.js";
import { dropServerArgs, dropSettings, dropTools } from "./request.js";
import { shrinkSchemas } from "./schemas.js";

/** What takes away most comes first, since a smaller case also runs faster. */
const PASSES: [part: string, needs: "chat" | "output" | undefined, passes: Pass[]][] = [
  [
    "request",
    "chat",
    [allAtOnce(dropTurns, dropTools, dropMessageParts, shrinkMessageTexts, dropSettings, shrinkSchemas)],
  ],
  ["history", "chat", [dropTurns]],
  ["tools", undefined, [dropTools]],
  ["history", "chat", [dropPastCalls, dropMessageParts, shrinkMessageTexts, shrinkPastArguments]],
  ["settings", "chat", [dropSettings]],
  [
    "output",
    "output",
    [answerPlainly, cutEarlier, dropCalls, dropTexts, shrinkTexts, dropArguments, shrinkStrings],
  ],
  ["tools", undefined, [dropTools, dropServerArgs]],
  ["schemas", "chat", [shrinkSchemas]],
  ["arguments", "output", [dropArguments]],
];

/** A case, and how it was seen to fail. */
export interface SeenFailure {
  data: Case;
  run: Run;
  finding: Finding;
}

export interface Start extends SeenFailure {
  /** Targets that pass the case, and must go on passing it. */
  passingTargets: Target[];
}

export interface ShrinkListener {
  onRun(part: string): void;
  onSmaller(best: SeenFailure): void;
  onPartDone(part: string): void;
}

interface Search {
  failingCase: FailingCase;
  start: Start;
  judge: Judge;
  listener: ShrinkListener;
  /** Without it, each candidate gets every attempt. */
  onlyUpTo?: Subject["onlyUpTo"];
}

/** Undefined unless the case shows the same fault, and the targets that passed it still do. */
async function seeFailure(
  { failingCase, start, judge, onlyUpTo }: Search,
  data: Case,
): Promise<SeenFailure | undefined> {
  const subject = { ...toSubject(failingCase, data), onlyUpTo };
  const isSameFault = (found: Finding): boolean =>
    fingerprintOf(found) === fingerprintOf(start.finding) && found.severity === start.finding.severity;
  const run = await runOn(start.run.target, subject, judge);
  const finding = run.result.findings.find(isSameFault);
  if (!finding) return undefined;
  for (const passing of start.passingTargets) {
    const { result } = await runOn(passing, subject, judge);
    if (result.status !== "pass" || result.findings.some(isSameFault)) return undefined;
  }
  return { data, run, finding };
}

async function shrink(search: Search): Promise<SeenFailure> {
  const { failingCase, start, judge, listener } = search;
  const { formats } = judge;
  const { observed } = start.run;
  const describeOpinion = (data: Case) =>
    secondOpinion(toSubject(failingCase, data), formats, observed?.template);
  const { format, thinkingOpen } = describeOpinion(start.data);
  const { cutOff, output } = toSubject(failingCase, start.data);
  // What was worked out from the whole output might not be from a part of it.
  const pinned =
    output === undefined
      ? {}
      : { format: format?.id, thinking_open: format && thinkingOpen, cut_off: cutOff || undefined };
  // Another renderer's output would not shrink along with the case's own.
  let best: SeenFailure = { ...start, data: { ...start.data, ...pinned, other_rendering: undefined } };
  let part = "";

  async function showsFault(data: Case): Promise<boolean> {
    listener.onRun(part);
    const seen = await seeFailure(search, data);
    if (!seen) return false;
    best = seen;
    listener.onSmaller(best);
    return true;
  }

  const reduction = new Reduction(best.data, {
    read: (data, raw) =>
      format && readOutput(toSubject(failingCase, data), format, raw, thinkingOpen, cutOff),
    describeOpinion,
    showsFault,
  });
  // Only where the reference parser bears out `expect` can it say what another output should give.
  const has = { chat: (best.data.api ?? "chat") === "chat", output: reduction.opinion.bearsOutExpect };
  // One part may hold another in place, as a schema does a required argument.
  for (let size = Infinity; sizeOf(best.data) < size; ) {
    size = sizeOf(best.data);
    for (const [name, needs, passes] of PASSES) {
      if (needs && !has[needs]) continue;
      part = name;
      for (const pass of passes) await pass(reduction);
      listener.onPartDone(name);
    }
  }
  return best;
}

/** Each further tokenization of a new output needs a server of its own, which costs more than all the rest. */
export function fewestAttempts({ finding: { attempts = [] }, run }: SeenFailure): Subject["onlyUpTo"] {
  const onPuppet = run.observed?.author === "script" && run.observed.parser === "server";
  return onPuppet ? (["whole", "streamed"] as const).find((name) => attempts.includes(name)) : undefined;
}

/** Searches with the fewest attempts that show the fault, and then holds the outcome to all of them. */
export async function shrinkCase(
  failingCase: FailingCase,
  start: Start,
  judge: Judge,
  listener: ShrinkListener,
): Promise<SeenFailure> {
  const thorough = { failingCase, start, judge, listener };
  const onlyUpTo = fewestAttempts(start);
  if (!onlyUpTo) return shrink(thorough);
  const { data } = await shrink({ ...thorough, onlyUpTo });
  const confirmed = await seeFailure(thorough, data);
  listener.onSmaller(confirmed ?? start);
  return confirmed ?? shrink(thorough);
}
