// Finds the fault to keep, and the form of the case in which it can be shrunk.
import type { Judge } from "../../assert/judge.js";
import type { Case } from "../../cases/schema.js";
import { ConformError } from "../../model/errors.js";
import { type Run, runOn } from "../failure/run.js";
import { type Specimen, subjectOf } from "../failure/specimen.js";
import { mainFinding, outcomeOf, symptomOf } from "../failure/symptom.js";
import type { Target } from "../target.js";
import type { Failing, Start } from "./minimize.js";

function nothingToKeep(name: string, runs: Run[], words: string | undefined): ConformError {
  const lines = runs.flatMap(({ result }) => [
    `${result.target}: ${outcomeOf(result)}`,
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
  specimen: Specimen,
  targets: Target[],
  judge: Judge,
  words?: string,
): Promise<Start> {
  const runs: Run[] = [];
  const run = (target: Target, data: Case): Promise<Run> => runOn(target, subjectOf(specimen, data), judge);
  async function failing(target: Target, data: Case): Promise<Failing | undefined> {
    const seen = await run(target, data);
    const finding = mainFinding(seen.result, words);
    if (!runs.some((earlier) => earlier.target === target)) runs.push(seen);
    return finding && { data, run: seen, finding };
  }

  /** A live model says something else to each request, so neither `output` nor `expect` can hold. */
  async function withoutAnswer(target: Target, seen: Failing): Promise<Failing> {
    const { output, thinking_open, cut_off, expect, ...asked } = seen.data;
    if (output === undefined && !expect) return seen;
    const found = await failing(target, { ...asked, live: true });
    if (found) return found;
    throw new ConformError(
      `on ${target.label}, ${specimen.name} fails only by its expect, or not every time. Any smaller request would miss the expect too. Record the failure, and minimize that with --llama-server`,
    );
  }

  /** Only the chat API's requests can be taken apart, and most faults do not depend on the API. */
  async function asChat(found: Failing): Promise<Failing> {
    if ((found.data.api ?? "chat") === "chat") return found;
    const { request } = subjectOf(specimen, found.data);
    const chat = await failing(found.run.target, { ...found.data, api: undefined, request });
    return chat && symptomOf(chat.finding) === symptomOf(found.finding) ? chat : found;
  }

  for (const target of targets.toReversed()) {
    let found = await failing(target, specimen.data);
    if (found?.run.observed?.author === "model") found = await withoutAnswer(target, found);
    if (!found) continue;
    const start = await asChat(found);
    const witnesses: Target[] = [];
    for (const other of targets.filter((each) => each !== target)) {
      const { result } = await run(other, start.data);
      if (result.status === "pass" && !mainFinding(result, words)) witnesses.push(other);
    }
    return { ...start, witnesses };
  }
  throw nothingToKeep(specimen.name, runs, words);
}
