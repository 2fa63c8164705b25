import { fingerprintOf } from "../../../core/result.js";
import type { Entry, Fault } from "../../page/entry.js";
import { faultsOf, type Run } from "./run.js";

/** All findings with one fingerprint, with what follows from them. */
export interface Problem {
  /** The first of them, or the first error. */
  fault: Fault;
  first: Entry;
  entries: Set<Entry>;
  /** Results that only suffer from an earlier exchange's fault. */
  consequences: Set<Entry>;
}

export function groupProblems(run: Run, entries: Entry[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const entry of entries)
    for (const own of faultsOf(entry)) {
      const [first, fault] = run.describeError(entry, own);
      const key = fingerprintOf(fault);
      const problem = problems.get(key) ?? { fault, first, entries: new Set(), consequences: new Set() };
      problems.set(key, problem);
      if (fault.severity === "error" && problem.fault.severity !== "error")
        Object.assign(problem, { fault, first });
      problem.entries.add(entry);
      if (own.rule !== fault.rule) problem.consequences.add(entry);
    }
  return [...problems.values()].sort(
    (a, b) => a.fault.severity.localeCompare(b.fault.severity) || b.entries.size - a.entries.size,
  );
}
