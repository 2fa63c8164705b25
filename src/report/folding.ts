import type { Finding, Result } from "../core/result.js";

export interface Folded {
  finding: Finding;
  /** The findings of the same result that follow from it. */
  consequences: Finding[];
}

const comesLast = ({ severity, may_cause }: Finding): number => Number(severity === "warning" && !may_cause);

/** A result's first faults, each with its consequences. Errors come first, with any warning that may have caused one. */
export function fold({ case: id, findings }: Result): Folded[] {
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
    }))
    .sort((a, b) => comesLast(a.finding) - comesLast(b.finding));
}
