import type { Result, Status } from "../../model/result.js";

export const SIGNS: Record<Status, string> = { pass: "✓", fail: "✕", blocked: "⊘", skip: "–", error: "!" };

export function StatusBadge({ result: { status, findings } }: { result: Result }) {
  const warned = status === "pass" && findings.some(({ expected }) => !expected);
  return (
    <span class={`badge ${warned ? "warning" : status}`}>
      <span aria-hidden="true">{warned ? "△" : SIGNS[status]}</span> <span class="word">{status}</span>
      {warned && <span class="unseen"> with warnings</span>}
    </span>
  );
}
