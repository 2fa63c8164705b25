import { type Problem, sharedWording } from "../data/problems.js";
import { groupBy } from "../data/run.js";
import { targetName } from "../data/source.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { counted, LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Paged, Text } from "../parts/text.js";

function ProblemRow({ problem, targets }: { problem: Problem; targets: string[] }) {
  const { link } = useNavigation();
  const { key, fault, first, rules, messages, entries, consequences } = problem;
  const tone = toneOfFinding(fault);
  const byTarget = groupBy(entries, ({ target }) => target);
  const counts = targets.map(
    (target) => `${counted(byTarget.get(target)?.length ?? 0)} on ${targetName(target)}`,
  );
  const formats = [...new Set([...entries].flatMap(({ format }) => format ?? []))];
  const facts = [
    targets.length > 1 && counts.join(", "),
    formats.length > 3 ? counted(formats.length, "format") : formats.join(", "),
    fault.knownAs && `known as ${fault.knownAs}`,
    consequences.size > 0 && `${counted(consequences.size)} as a later consequence`,
  ];
  return (
    <li>
      <a class={`problem ${tone}`} href={link({ ...selecting(first), fault: key })}>
        <Sign tone={tone} />
        <span>
          <strong class="rule">{[...rules].join(", ")}</strong> <LayerTag layer={fault.layer} />
          <span class="message">
            <Text prose text={sharedWording(messages)} />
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
      <Paged items={problems} size={30}>
        {(shown) => (
          <ul class="card rows">
            {shown.map((problem) => (
              <ProblemRow key={problem.key} problem={problem} targets={targets} />
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}
