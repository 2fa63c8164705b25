// The raw output beside the reply, with each part tied to the field where it landed.
import { useMemo, useRef, useState } from "preact/hooks";
import type { Span, SpanType } from "../../../core/reading.js";
import { buildSpanMap } from "../analysis/span-map.js";
import { departures, type Told, tell } from "../analysis/span-outcomes.js";
import type { Trace } from "../analysis/traces.js";
import { CopyButton } from "../parts/copy-button.js";
import { capitalised, Sign, toneOfFinding } from "../parts/status.js";
import { Path, Text, usePaged } from "../parts/text.js";
import { Fields } from "./fields.js";
import { Linking, RawText } from "./linked-text.js";
import { useFaultInSight } from "./pointing.js";
import { Ribbons } from "./ribbons.js";
import { blaming, locateFault, readWrittenOutput, replyPins, type Shown, showsIn } from "./shown.js";

const TYPES: SpanType[] = ["reasoning", "content", "name", "argument", "marker"];

function Sentence({ told: { subject, verb, path } }: { told: Told }) {
  return (
    <span>
      {capitalised(subject)} {verb} {path && <Path path={path} />}
    </span>
  );
}

function Legend({ spans = [] }: { spans?: Span[] }) {
  const used = new Set(spans.map(({ type }) => type));
  return (
    <p class="legend flow">
      {used.size > 0 && <span class="muted">Should become</span>}
      {TYPES.filter((type) => used.has(type)).map((type) => (
        <span key={type} class={`as-${type}`}>
          {type}
        </span>
      ))}
    </p>
  );
}

/** Green is only for an attempt in which nothing went wrong. */
function Ending({ result, attempt, isIntact }: Pick<Shown, "result" | "attempt"> & { isIntact: boolean }) {
  const { error, reply } = attempt ?? {};
  if (error)
    return (
      <li class="fail">
        <Sign tone="fail" />
        <span>
          {error.status ? `The server answered HTTP ${error.status}` : "The reply ended in an error"}:{" "}
          <Text prose text={error.message} keep={150} />
        </span>
      </li>
    );
  if (!isIntact || !reply) return null;
  const rules = blaming(result)
    .filter((finding) => finding.severity === "error" && showsIn(finding, attempt))
    .map(({ rule }) => rule);
  return rules.length > 0 ? (
    <li class="muted">
      The reply has what the model wrote. The fault is another: {[...new Set(rules)].join(", ")}.
    </li>
  ) : (
    <li class="pass">
      <Sign tone="pass" /> All that the model wrote is where it belongs.
    </li>
  );
}

export function SpanMapView({ result, attempt }: Shown) {
  const blocked = result.status === "blocked";
  const written = useMemo(() => readWrittenOutput(result, attempt), [result, attempt]);
  const map = useMemo(() => buildSpanMap(written, blocked ? null : (attempt?.reply ?? null)), [written]);
  const { raw = "", spans } = written ?? {};
  const told = useMemo(() => departures(raw, spans ?? [], map.traces), [map]);
  const [active, setActive] = useState<Trace[]>([]);
  const stage = useRef<HTMLDivElement>(null);
  const section = useFaultInSight<HTMLElement>();
  const [first] = active;
  const alike = active.filter(({ outcome, field }) => outcome === first?.outcome && field === first.field);
  const pointed = tell(raw, spans ?? [], alike);
  // Sound parsers differ in places. A departure looks like a fault only where a rule says that it is one.
  const accused = result.findings.filter(
    (finding) => (finding.layer === "server" || finding.layer === "unknown") && showsIn(finding, attempt),
  );
  const gravest = accused.find(({ severity }) => severity === "error") ?? accused[0];
  const tone = gravest ? toneOfFinding({ severity: gravest.severity }) : "skip";
  const [shown, more] = usePaged(tone === "skip" ? [] : told, 4);
  const ids = useMemo(() => new Map(map.traces.map((trace, id) => [trace, id])), [map]);
  const isIntact = told.length === 0 && spans !== undefined;
  return (
    <section class={`span-map ${tone}`} aria-label="Span map" ref={section}>
      <Linking.Provider value={{ active, setActive, ids, hasDeparture: told.length > 0 }}>
        <ul class="span-outcomes" aria-label="What became of it">
          {shown.map((each, index) => (
            <li key={index} onMouseEnter={() => setActive(each.traces)} onMouseLeave={() => setActive([])}>
              <span class={`sample ${each.outcome}`}>{each.outcome}</span> <Sentence told={each} />
            </li>
          ))}
          {told.length > 0 && tone === "skip" && (
            <li class="muted">
              The reply departs from the reference parser’s reading. No rule holds that against the server.
            </li>
          )}
          {!blocked && <Ending result={result} attempt={attempt} isIntact={isIntact} />}
        </ul>
        {more}
        <div class={written && attempt && !blocked ? "stage" : "stage stacked"} ref={stage}>
          <section class="card side" aria-label="Raw output">
            <h3>
              {blocked ? "The model was to write" : "The model wrote"}
              {written && <CopyButton label="Copy the raw output" text={() => raw} />}
            </h3>
            {written ? (
              <RawText raw={raw} spans={spans} traces={map.traces} pin={locateFault(result, attempt)} />
            ) : (
              <p class="empty">The raw output is not known, so nothing can be traced.</p>
            )}
          </section>
          <Ribbons stage={stage} traces={map.traces} />
          <section class="card side" aria-label="Reply">
            <h3>
              {result.changes?.length ? "The server answered" : "The client got"}{" "}
              {attempt && <span class="muted">{attempt.mode}</span>}
            </h3>
            {blocked ? (
              <p class="empty">No reply to this output: the grammar would not let the model finish it.</p>
            ) : (
              <Fields map={map} attempt={attempt} pins={written ? undefined : replyPins(result, attempt)} />
            )}
          </section>
        </div>
      </Linking.Provider>
      <div class="under flow">
        <Legend spans={spans} />
        <p class="pointer" role="status">
          {pointed ? (
            <Sentence told={pointed} />
          ) : (
            map.traces.length > 0 && <span class="muted">Point at a part, or tab to it, to follow it.</span>
          )}
        </p>
      </div>
    </section>
  );
}
