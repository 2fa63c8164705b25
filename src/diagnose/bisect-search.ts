// Finds the first of some builds that shows a fault.

import { type Finding, fingerprintOf, type Result } from "../core/result.js";
import { mainFinding } from "./failure/main-finding.js";

/** A build that is `unknown` cannot run the case, or fails it in another way. */
export type Mark = "good" | "bad" | "unknown";

interface Bisection {
  /** Undefined for a build that did not have to run. */
  marks: (Mark | undefined)[];
  firstBad?: number;
}

interface SearchOptions {
  /** Words of the finding to look for. Default: the first error of the newest build that fails. */
  finding?: string;
  /** Run every build, and do not trust the fault to stay once it has come. */
  all?: boolean;
  onMark(index: number, mark: Mark, result: Result, shown?: Finding): void;
}

/** `run` takes the place of a build, 0 being the oldest. */
export async function findFirstBad(
  count: number,
  run: (index: number) => Promise<Result>,
  { finding: words, all, onMark }: SearchOptions,
): Promise<Bisection> {
  const marks: Bisection["marks"] = Array(count).fill(undefined);
  let fault: Finding | undefined;
  async function test(index: number): Promise<Mark> {
    const result = await run(index);
    fault ??= mainFinding(result);
    const shown =
      words === undefined
        ? result.findings.find(
            (found) => found.severity === "error" && fault && fingerprintOf(found) === fingerprintOf(fault),
          )
        : mainFinding(result, words);
    const mark = shown ? "bad" : result.status === "pass" ? "good" : "unknown";
    marks[index] = mark;
    onMark(index, mark, result, shown);
    return mark;
  }

  // The newest builds may have had the fault fixed.
  let bad = count - 1;
  while (bad >= 0 && (await test(bad)) !== "bad") bad--;
  if (bad < 0) return { marks };
  let good = -1;
  for (;;) {
    const between = [...marks.keys()].filter((index) => index > good && index < bad && !marks[index]);
    const next = all ? between.at(-1) : between[Math.floor(between.length / 2)];
    if (next === undefined) return { marks, firstBad: bad };
    const mark = await test(next);
    if (mark === "bad") bad = next;
    else if (mark === "good" && !all) good = next;
  }
}
