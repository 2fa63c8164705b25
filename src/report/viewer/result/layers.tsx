// Request, prompt, raw output and reply in order, with the blamed one marked.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Finding } from "../../../core/result.js";
import { stringifyJson } from "../../../util/json.js";
import { findPromptLocations } from "../analysis/prompt-locations.js";
import { buildSpanMap } from "../analysis/span-map.js";
import { loadDetail } from "../data/source.js";
import { useLoaded } from "../data/use-loaded.js";
import { CopyButton } from "../parts/copy-button.js";
import { Badge, capitalised, toneOfFinding } from "../parts/status.js";
import { Fields } from "./fields.js";
import { RawText } from "./linked-text.js";
import { useFaultInSight } from "./pointing.js";
import { PromptText, RequestParts } from "./request-parts.js";
import { blaming, LAYERS, locateFault, readWrittenOutput, type Shown, whyNoDetail } from "./shown.js";

interface LayerCardProps {
  place: number;
  blamed: Finding[];
  note?: string;
  text?: false | (() => string);
  children: ComponentChildren;
}

function LayerCard({ place, blamed, note, text, children }: LayerCardProps) {
  const [layer = "unknown", product = ""] = LAYERS[place] ?? [];
  const own = blamed.filter((finding) => finding.layer === layer);
  const tone = own[0] && toneOfFinding(own[0]);
  const rules = own.map(({ rule }) => rule).join(", ");
  return (
    <section class={`card layer-card ${tone ? `blamed ${tone}` : ""}`} aria-label={capitalised(product)}>
      <h3>
        <span class="place" aria-hidden="true">
          {place + 1}
        </span>{" "}
        {capitalised(product)}{" "}
        <span class="muted one-line">
          from the {layer}
          {note && `, ${note}`}
        </span>
        {tone && <Badge tone={tone} words={tone === "warning" ? "warned" : "blamed"} title={rules} />}
        {text && <CopyButton label={`Copy the ${product}`} text={text} />}
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="scroll" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}

export function Layers({ entry, result, attempt }: Shown) {
  const { done, value: detail } = useLoaded(entry, loadDetail);
  const locations = useMemo(() => (detail ? findPromptLocations(detail) : []), [detail]);
  const map = useMemo(() => buildSpanMap(undefined, attempt?.reply ?? null), [attempt]);
  const [chosen, choose] = useState<number>();
  const section = useFaultInSight<HTMLElement>(done);
  if (!done) return null;
  const blamed = blaming(result);
  const { raw = null, spans } = readWrittenOutput(result, attempt) ?? {};
  const { prompt, native, request } = detail ?? {};
  const missing = (what: string) => (
    <p class="empty">{attempt ? whyNoDetail(entry, what) : "It was not run."}</p>
  );
  return (
    <section class="layers" aria-label="Layers" ref={section}>
      {blamed[0]?.layer === "unknown" && (
        <p class="verdict">The evidence does not show which layer failed.</p>
      )}
      <LayerCard
        place={0}
        blamed={blamed}
        note={native && `${detail?.api} API`}
        text={request && (() => stringifyJson(native ?? request, 2))}
      >
        {detail ? (
          <RequestParts
            detail={detail}
            locations={locations}
            findings={result.findings}
            chosen={chosen}
            choose={choose}
          />
        ) : (
          missing("the request")
        )}
      </LayerCard>
      <LayerCard place={1} blamed={blamed} text={prompt !== undefined && (() => prompt)}>
        {!detail ? (
          missing("the prompt")
        ) : prompt === undefined ? (
          <p class="empty">This target showed no rendered prompt.</p>
        ) : (
          <PromptText prompt={prompt} locations={locations} chosen={chosen} />
        )}
      </LayerCard>
      <LayerCard place={2} blamed={blamed} text={raw !== null && (() => raw)}>
        {raw === null ? (
          <p class="empty">The raw output is not known.</p>
        ) : (
          <RawText raw={raw} spans={spans} pin={locateFault(result, attempt)} />
        )}
      </LayerCard>
      <LayerCard
        place={3}
        blamed={blamed}
        text={attempt?.reply ? () => stringifyJson(attempt.reply, 2) : false}
      >
        <Fields map={map} attempt={attempt} />
      </LayerCard>
    </section>
  );
}
