import type { Finding, Result } from "../core/result.js";

export interface Folded {
  finding: Finding;
  /** The findings of the same result that follow from it. */
  consequences: Finding[];
}

function groupByCause({ case: id, findings }: Result): Folded[] {
  const rootOf = (finding: Finding): Finding => {
    const cause =
      finding.caused_by?.case === id && findings.find(({ rule }) => rule === finding.caused_by?.rule);
    return cause && cause !== finding ? rootOf(cause) : finding;
  };
  return findings
    .filter((finding) => rootOf(finding) === finding)
    .map((finding) => ({
      finding,
      consequences: findings.filter((other) => other !== finding && rootOf(other) === finding),
    }));
}

/** A result's first faults, each with its consequences. Errors come first, so the first one says why a result failed. */
export const fold = (result: Result): Folded[] =>
  groupByCause(result).sort((a, b) => a.finding.severity.localeCompare(b.finding.severity));

const comesLast = ({ severity, may_cause }: Finding): number => Number(severity === "warning" && !may_cause);

/** The same faults for a list that shows them all, in which a warning stays before an error that it may have caused. */
export const foldWithCausesFirst = (result: Result): Folded[] =>
  groupByCause(result).sort((a, b) => comesLast(a.finding) - comesLast(b.finding));
