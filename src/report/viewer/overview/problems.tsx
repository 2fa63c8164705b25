import { fingerprintOf } from "../../../core/result.js";
import type { Problem } from "../data/problems.js";
import { groupBy } from "../data/run.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { counted, LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Text } from "../parts/text.js";

function ProblemRow({ problem, targets }: { problem: Problem; targets: string[] }) {
  const { link } = useNavigation();
  const { fault, first, entries, consequences } = problem;
  const tone = toneOfFinding(fault);
  const byTarget = groupBy(entries, ({ target }) => target);
  const formats = [...new Set([...entries].flatMap(({ format }) => format ?? []))];
  const facts = [
    targets.length > 1 && `on ${targets.filter((target) => byTarget.has(target)).join(", ")}`,
    formats.length > 3 ? counted(formats.length, "format") : formats.join(", "),
    consequences.size > 0 && `${counted(consequences.size)} as a later consequence`,
  ];
  return (
    <li>
      <a
        class={`problem ${tone}`}
        href={link({
          ...selecting(first),
          rule: fault.rule,
          layer: fault.layer,
          fault: fingerprintOf(fault),
        })}
      >
        <Sign tone={tone} />
        <span>
          <strong class="rule">{fault.rule}</strong> <LayerTag layer={fault.layer} />
          <span class="message">
            <Text prose text={fault.message} />
          </span>
          <small>{facts.filter(Boolean).join(" · ")}</small>
        </span>
        <span class="count">
          <b>{counted(entries.size)}</b> {entries.size === 1 ? "result" : "results"}
        </span>
      </a>
    </li>
  );
}

export function Problems({
  title,
  problems,
  targets,
}: {
  title: string;
  problems: Problem[];
  targets: string[];
}) {
  if (problems.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul class="card rows">
        {problems.map((problem) => (
          <ProblemRow key={fingerprintOf(problem.fault)} problem={problem} targets={targets} />
        ))}
      </ul>
    </section>
  );
}
