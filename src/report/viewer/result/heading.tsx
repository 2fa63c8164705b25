import type { PageResult } from "../../page/entry.js";
import { commandsFor } from "../analysis/commands.js";
import { about, targetName } from "../data/source.js";
import { isFiltered, link, NO_SELECTION, selecting } from "../data/url-state.js";
import { RateBar } from "../overview/rates.js";
import { CopyButton } from "../parts/copy-button.js";
import { Icon } from "../parts/icon.js";
import { Sign, StatusBadge, statusWords, toneOf } from "../parts/status.js";
import type { Shown } from "./shown.js";

const BASELINE = { new: "new", known: "in the baseline", fixed: "fixed", lost: "passed in the baseline" };

export function Heading({
  entry,
  siblings,
  result,
}: Pick<Shown, "entry" | "siblings"> & { result?: PageResult }) {
  const { title, format, tags, turn, baseline, rate } = entry;
  const column = about.columns.find(({ label }) => label === entry.target);
  const commands = result ? commandsFor(result, column, about) : [];
  const secrets = commands[0]?.secrets ?? [];
  const source = result?.source ?? "";
  const linked = /^https?:\/\/\S+$/.test(source);
  const facts = [format, turn && `turn ${turn}`, ...tags, !linked && source].filter(Boolean);
  return (
    <div class="heading flow">
      <a class="back" href={link(NO_SELECTION)}>
        <Icon name="previous" /> {isFiltered() ? "The list" : "Overview"}
      </a>
      <div class="title">
        <h2>
          <StatusBadge entry={entry} /> {entry.case} <span class="muted">on {targetName(entry.target)}</span>{" "}
          {baseline && <span class={`tag ${baseline}`}>{BASELINE[baseline]}</span>}
        </h2>
        <p>
          {title && <span>{title}</span>}{" "}
          <span class="muted facts">
            {facts.join(" · ")}
            {linked && " · "}
            {linked && (
              <a href={source} title={source} rel="noreferrer">
                source
              </a>
            )}
          </span>
        </p>
        {result?.fixed && result.fixed.length > 0 && (
          <p class="muted">No longer found: {result.fixed.join(", ")}</p>
        )}
        {secrets.length > 0 && (
          <p class="minor">
            The report holds no secret. To rerun or export this, first set {secrets.join(" and ")}.
          </p>
        )}
        {rate && (
          <p>
            <RateBar rate={rate} />
          </p>
        )}
      </div>
      <div class="actions">
        {commands.map(({ name, line }) => (
          <CopyButton
            key={name}
            name={name}
            label={`Copy the ${name.toLowerCase()} command`}
            hint={`Copy: ${line}`}
            text={() => line}
          />
        ))}
      </div>
      {siblings.length > 1 && (
        <nav class="siblings" aria-label="Targets">
          {siblings.map((sibling) => (
            <a
              key={sibling.target}
              class={`badge ${toneOf(sibling)}`}
              href={link(selecting(sibling))}
              aria-current={sibling === entry}
            >
              <Sign tone={toneOf(sibling)} /> {targetName(sibling.target)}
              <span class="unseen">: {statusWords(sibling)}</span>
            </a>
          ))}
        </nav>
      )}
    </div>
  );
}
