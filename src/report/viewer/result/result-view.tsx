import type { FunctionComponent } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import type { Finding } from "../../../core/result.js";
import type { PageResult } from "../../page/entry.js";
import { useKeys } from "../data/keys.js";
import { loadResult } from "../data/source.js";
import { link, navigate, urlState } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { Select } from "../parts/select.js";
import { Changes } from "./changes.js";
import { Conversation } from "./conversation.js";
import { Diff } from "./diff.js";
import { Findings } from "./findings.js";
import { Heading } from "./heading.js";
import { Layers } from "./layers.js";
import { Pointing } from "./pointing.js";
import { blaming, faultyAttempt, type Shown } from "./shown.js";
import { SpanMapView } from "./span-map.js";
import { Stream } from "./stream.js";

const VIEWS: [id: string, name: string, View: FunctionComponent<Shown>][] = [
  ["map", "Span map", SpanMapView],
  ["diff", "Diff", Diff],
  ["layers", "Layers", Layers],
  ["stream", "Stream", Stream],
  ["conversation", "Conversation", Conversation],
];

/** The span map shows neither a fault in the request or the prompt, nor an unmet expectation of a correct reply. */
function viewFor(findings: Finding[], { conversation, overTurns = [] }: PageResult): string {
  if (findings.length === 0) return "map";
  const isOverTurns = ({ rule, code }: Finding): boolean => overTurns.includes(rule) || code === "over-turns";
  if (conversation !== undefined && findings.every(isOverTurns)) return "conversation";
  if (findings.every(({ layer }) => layer === "client" || layer === "template")) return "layers";
  return findings.every(({ layer, evidence }) => layer !== "server" && evidence.differences) ? "diff" : "map";
}

function firstView(result: PageResult): string {
  const findings = blaming(result);
  const view = viewFor(findings, result);
  return findings[0]?.severity === "error" || view === "conversation" ? view : "map";
}

function Views(props: Omit<Shown, "attempt">) {
  const { result } = props;
  const streamed = result.attempts.filter(({ mode }) => !mode.startsWith("whole"));
  const views = VIEWS.filter(([id]) => id !== "conversation" || result.conversation !== undefined);
  const [view, , View] =
    views.find(([id]) => id === urlState.view) ?? views.find(([id]) => id === firstView(result)) ?? [];
  const attempts = view === "stream" ? streamed : result.attempts;
  const attempt = attempts.find(({ mode }) => mode === urlState.attempt) ?? faultyAttempt(result, attempts);
  const toggleInvisibles = (): void => navigate({ invisibles: urlState.invisibles ? undefined : "1" });
  useKeys({
    ...Object.fromEntries(views.map(([id], index) => [index + 1, () => navigate({ view: id })])),
    w: toggleInvisibles,
  });
  return (
    <>
      <div class="view-bar flow">
        <nav aria-label="Views">
          {views.map(([id, name]) => (
            <a key={id} href={link({ view: id })} aria-current={id === view && "page"}>
              {name}
            </a>
          ))}
        </nav>
        {attempts.length > 1 && view !== "diff" && view !== "conversation" && (
          <Select
            label="Attempt"
            value={attempt?.mode}
            options={attempts.map(({ mode }) => [mode, mode])}
            choose={(mode) => navigate({ attempt: mode, step: undefined })}
          />
        )}
        <label title="Show whitespace and look-alikes (w)">
          <input type="checkbox" checked={Boolean(urlState.invisibles)} onChange={toggleInvisibles} />{" "}
          Invisibles
        </label>
      </div>
      {View && <View key={attempt?.mode} {...props} attempt={attempt} />}
    </>
  );
}

export function ResultView({ run, entry, siblings }: Omit<Shown, "result" | "attempt">) {
  const { done, value, error: unreadable } = useLoaded(entry, loadResult);
  // A results file may have been edited. One bad result must not take the page with it.
  const [error = unreadable] = useErrorBoundary();
  const result = error ? undefined : value;
  const [pointed, setPointed] = useState<{ finding: Finding; view: string }>();
  function point(finding: Finding, of: PageResult): void {
    const view = viewFor([finding], of);
    navigate({ view, attempt: finding.attempts?.[0], left: undefined, right: undefined });
    setPointed({ finding, view });
  }
  const stillPointed = pointed?.view === urlState.view ? pointed : undefined;
  return (
    <article aria-label="Result" aria-busy={!done}>
      <Heading entry={entry} siblings={siblings} result={result} />
      {result && <Findings result={result} point={(finding) => point(finding, result)} />}
      {result && <Changes entry={entry} result={result} />}
      <Pointing.Provider value={stillPointed}>
        {result && <Views run={run} entry={entry} siblings={siblings} result={result} />}
      </Pointing.Provider>
      {done && !result && (
        <div class="card notice">
          {entry.reason && <p>{entry.reason}</p>}
          {entry.faults.map(({ rule, layer, message }, index) => (
            <p key={index}>
              <strong class="rule">{rule}</strong> ({layer}) {message}
            </p>
          ))}
          <p>
            {error
              ? `This result cannot be read: ${error}`
              : "This page had no room for more of this result. Run it alone, with --grep, to see it."}
          </p>
        </div>
      )}
    </article>
  );
}
