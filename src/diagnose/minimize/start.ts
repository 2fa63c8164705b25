// Finds the fault to keep, and the form of the case in which it can be shrunk.

import type { Judge } from "../../assert/judge.js";
import type { Case } from "../../cases/schema.js";
import { fingerprintOf } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { type Run, runOn } from "../../replay/runner.js";
import type { Target } from "../../replay/target.js";
import { ConformError } from "../../util/errors.js";
import { type FailingCase, toSubject } from "../failure/failing-case.js";
import { describeOutcome, mainFinding } from "../failure/main-finding.js";
import { fewestAttempts, type SeenFailure, type Start } from "./shrink-case.js";

function nothingToKeep(name: string, runs: Run[], words: string | undefined): ConformError {
  const lines = runs.flatMap(({ result }) => [
    `${result.target}: ${describeOutcome(result)}`,
    ...result.findings.map(({ rule, severity, message }) => `  ${rule} (${severity}) ${message}`),
  ]);
  const hint = runs.some(({ result }) => result.findings.length > 0)
    ? ["--finding WORDS picks one of these."]
    : [];
  const what = words === undefined ? "does not fail" : `has no finding with "${words}"`;
  return new ConformError(
    [`${name} ${what}, so there is nothing to keep while it shrinks.`, ...lines, ...hint].join("\n"),
  );
}

export async function findStart(
  failingCase: FailingCase,
  targets: Target[],
  judge: Judge,
  words?: string,
): Promise<Start> {
  const runs: Run[] = [];
  const run = (target: Target, data: Case, onlyUpTo?: Subject["onlyUpTo"]): Promise<Run> =>
    runOn(target, { ...toSubject(failingCase, data), onlyUpTo }, judge);
  async function failing(
    target: Target,
    data: Case,
    onlyUpTo?: Subject["onlyUpTo"],
  ): Promise<SeenFailure | undefined> {
    const seen = await run(target, data, onlyUpTo);
    const finding = mainFinding(seen.result, words);
    if (!runs.some((earlier) => earlier.target === target)) runs.push(seen);
    return finding && { data, run: seen, finding };
  }

  /** A live model says something else to each request, so neither `output` nor `expect` can hold. */
  async function withoutAnswer(target: Target, seen: SeenFailure): Promise<SeenFailure> {
    const { output, thinking_open, cut_off, expect, ...asked } = seen.data;
    if (output === undefined && !expect) return seen;
    const found = await failing(target, { ...asked, live: true });
    if (found) return found;
    throw new ConformError(
      `on ${target.label}, ${failingCase.name} fails only by its expect, or not every time. Any smaller request would miss the expect too. Record the failure, and minimize that with --llama-server`,
    );
  }

  /** Only the chat API's requests can be taken apart, and most faults do not depend on the API. */
  async function asChat(found: SeenFailure): Promise<SeenFailure> {
    if ((found.data.api ?? "chat") === "chat") return found;
    const { request } = toSubject(failingCase, found.data);
    const chat = await failing(
      found.run.target,
      { ...found.data, api: undefined, request },
      fewestAttempts(found),
    );
    return chat && fingerprintOf(chat.finding) === fingerprintOf(found.finding) ? chat : found;
  }

  for (const target of targets.toReversed()) {
    let found = await failing(target, failingCase.data);
    if (found?.run.observed?.author === "model") found = await withoutAnswer(target, found);
    if (!found) continue;
    const start = await asChat(found);
    const passingTargets: Target[] = [];
    for (const other of targets.filter((each) => each !== target)) {
      const { result } = await run(other, start.data);
      if (result.status === "pass" && !mainFinding(result, words)) passingTargets.push(other);
    }
    return { ...start, passingTargets };
  }
  throw nothingToKeep(failingCase.name, runs, words);
}
