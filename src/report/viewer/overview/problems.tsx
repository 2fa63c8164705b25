import { countOnTarget, type Problem, sharedWording } from "../data/problems.js";
import type { Run } from "../data/run.js";
import { targetName } from "../data/source.js";
import { isFiltered, link, selecting } from "../data/url-state.js";
import { counted, LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Prose } from "../parts/text.js";
import { ResultCount } from "./row-list.js";

export function ProblemRow({ run, all, problem }: { run: Run; all: Problem[]; problem: Problem }) {
  const { key, fault, first, rules, messages, entries, consequences } = problem;
  const tone = toneOfFinding(fault);
  const counts = run.targets.map((target) => countOnTarget(run, all, problem, target, targetName(target)));
  const formats = [...new Set([...entries].flatMap(({ format }) => format ?? []))];
  const facts = [
    counts.length > 1 && (isFiltered() ? "in the whole run: " : "") + counts.join(", "),
    formats.length > 3 ? counted(formats.length, "format") : formats.join(", "),
    fault.knownAs && `known as ${fault.knownAs}`,
    consequences.size > 0 && `${counted(consequences.size)} as a later consequence`,
  ];
  return (
    <a class={`problem ${tone}`} href={link({ ...selecting(first), fault: key })}>
      <Sign tone={tone} />
      <span>
        <strong class="rule">{[...rules].join(", ")}</strong> <LayerTag layer={fault.layer} />
        <Prose as="span" class="message" text={sharedWording(messages)} />
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </span>
      <ResultCount count={entries.size} />
    </a>
  );
}
