import type { Result } from "../../model/result.js";
import { Comparison } from "./comparison.js";
import { Findings } from "./findings.js";
import { RawOutput } from "./raw-output.js";
import { StatusBadge } from "./status.js";

export function Detail({ result }: { result: Result }) {
  const { title, target, format, tags, source, reason } = result;
  return (
    <article aria-label="Result">
      <h2>
        <StatusBadge result={result} /> {result.case} <span class="muted">on {target}</span>
      </h2>
      {title && <p>{title}</p>}
      <p class="muted">
        {[
          format,
          ...tags,
          source,
          (result.turn ?? 0) > 1 && `turn ${result.turn} of the conversation from ${result.conversation}`,
        ]
          .filter(Boolean)
          .join(" · ")}
      </p>
      {reason && <p class="card">{reason}</p>}
      <Findings result={result} />
      <RawOutput result={result} />
      {result.status !== "blocked" && <Comparison result={result} />}
    </article>
  );
}
