import type { Finding } from "../../../core/result.js";
import { clip } from "../../../util/text.js";
import { type Folded, fold } from "../../folding.js";
import type { PageResult } from "../../page/entry.js";
import { link, selecting } from "../data/url-state.js";
import { Icon } from "../parts/icon.js";
import { counted, LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Prose, Text } from "../parts/text.js";
import { blaming, LAYERS } from "./shown.js";

/** A server's error may quote a whole output, which the views show. */
const LONGEST_MESSAGE = 600;

interface Props {
  result: PageResult;
  /** Shows the place of a finding. */
  point(finding: Finding): void;
}

function Summary({ finding, result, point }: Props & { finding: Finding }) {
  const { rule, severity, layer, message, expected, known, attempts: modes = [] } = finding;
  const some = modes.length > 0 && modes.length < result.attempts.length;
  const notes = [
    expected ? "expected by the case" : severity === "warning" && "warning",
    finding.choice && "the model’s choice",
    known && "in the baseline",
    some &&
      (modes.length > 2
        ? `${modes.length} of ${result.attempts.length} attempts`
        : `${modes.join(" and ")} only`),
  ];
  return (
    <>
      <p>
        <strong class="rule">{rule}</strong> <LayerTag layer={layer} />{" "}
        <span class="muted">{notes.filter(Boolean).join(" · ")}</span>
      </p>
      <p class="message">
        <button type="button" class="to-place" title="Show where" onClick={() => point(finding)}>
          <Text prose text={clip(message, LONGEST_MESSAGE)} keep={LONGEST_MESSAGE} /> <Icon name="next" />
        </button>
      </p>
    </>
  );
}

function listFigures({ evidence }: Finding): [caption: string, text: string][] {
  const { quotes = [], differences = [] } = evidence;
  // Differences between replies have their own view. Only the prompt's are shown here.
  const prompt = differences.find(({ path }) => path === "prompt");
  if (!prompt)
    return quotes.map((quote) => [
      quote.offset > 0 ? `${quote.in}, from character ${quote.offset}` : quote.in,
      quote.text,
    ]);
  return [
    ["as generated", String(prompt.expected)],
    [`as rendered again, near character ${quotes[0]?.offset}`, String(prompt.actual)],
  ];
}

function Item({ finding, consequences, result, point }: Folded & Props) {
  const { caused_by: cause, next } = finding;
  const tone = toneOfFinding(finding);
  const figures = listFigures(finding);
  const rules = [...new Set(consequences.map(({ rule }) => rule))].join(", ");
  return (
    <div class={`finding ${tone}`}>
      <Sign tone={tone} />
      <div>
        <Summary finding={finding} result={result} point={point} />
        {cause && (
          <p>
            It follows from{" "}
            <a href={link(selecting({ case: cause.case, target: result.target }))}>
              {cause.rule} in {cause.case}
            </a>
            .
          </p>
        )}
        {next && <p class="muted">{next}</p>}
        {(figures.length > 0 || rules) && (
          <details>
            <summary>
              {[figures.length > 0 && "Evidence", rules && `Leads to ${rules}`].filter(Boolean).join(" · ")}
            </summary>
            {figures.map(([caption, text]) => (
              <figure key={caption}>
                <figcaption class="minor">{caption}</figcaption>
                <pre>
                  <Text text={text} />
                </pre>
              </figure>
            ))}
            {consequences.map((consequence, place) => (
              <Summary key={place} finding={consequence} result={result} point={point} />
            ))}
          </details>
        )}
      </div>
    </div>
  );
}

/** The layers in small, with the blamed one marked. */
function Chain({ result }: { result: PageResult }) {
  const blamed = blaming(result);
  const tone = blamed[0] ? toneOfFinding(blamed[0]) : "warning";
  if (blamed.every(({ layer }) => layer === "unknown")) return null;
  return (
    <a class={`minor chain ${tone}`} href={link({ view: "layers" })} title="The layers">
      {LAYERS.map(([layer], index) => (
        <span key={layer}>
          {index > 0 && <Icon name="next" />}
          {blamed.some((finding) => finding.layer === layer) ? (
            <b>
              <Sign tone={tone} /> {layer}
              <span class="unseen"> is blamed</span>
            </b>
          ) : (
            layer
          )}{" "}
        </span>
      ))}
    </a>
  );
}

export function Findings({ result, point }: Props) {
  const folded = fold(result);
  const grave = folded.filter(({ finding }) => finding.severity === "error").length;
  // The span map should stay in sight, however much was found.
  const open = Math.min(2, grave || folded.length);
  const items = folded.map((each, index) => <Item key={index} {...each} result={result} point={point} />);
  const isListedAsChange = result.changes?.some(({ message }) => message === result.reason);
  return (
    <>
      {result.reason && !isListedAsChange && (
        <Prose class={`card notice ${result.status}`} text={result.reason} keep={300} />
      )}
      {items.length > 0 && (
        <section class="card findings" aria-label="Findings">
          <Chain result={result} />
          {items.slice(0, open)}
          {items.length > open && (
            <details class="more">
              <summary>
                {counted(items.length - open, grave === open ? "warning" : "more finding")}:{" "}
                {[...new Set(folded.slice(open).map(({ finding }) => finding.rule))].join(", ")}
              </summary>
              {items.slice(open)}
            </details>
          )}
        </section>
      )}
    </>
  );
}
