// The tools and messages of a request, and where each stands in the prompt.

import { Fragment } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Detail } from "../../../core/detail.js";
import type { Quote } from "../../../core/quote.js";
import type { Finding } from "../../../core/result.js";
import { stringifyJson } from "../../../util/json.js";
import { clip } from "../../../util/text.js";
import { isWithin } from "../analysis/leaves.js";
import type { PromptLocation } from "../analysis/prompt-locations.js";
import { counted, Sign } from "../parts/status.js";
import { Text } from "../parts/text.js";

/** Of a long history, the end is shown at first, and whatever is at fault. */
const RECENT = 40;

const STATE_WORDS = { found: undefined, partly: "in part", unsure: "not sure", missing: "not in the prompt" };

function summarise(locations: PromptLocation[]): string {
  const count = (wanted: PromptLocation["state"]): number =>
    locations.filter(({ state }) => state === wanted).length;
  const sentences = [
    count("missing") &&
      `${count("missing")} of ${counted(locations.length, "part")} not found in the prompt.`,
    count("partly") && `${counted(count("partly"), "part")} found only in part.`,
    count("unsure") && `Not sure of ${counted(count("unsure"), "part")}.`,
  ];
  return (
    sentences.filter(Boolean).join(" ") || "Every part was found in the prompt. Choose one to see where."
  );
}

interface Choice {
  locations: PromptLocation[];
  chosen?: number;
}

interface PartsProps extends Choice {
  detail: Detail;
  findings: Finding[];
  choose(index: number): void;
}

function AsSent({ detail: { native, request } }: { detail: Detail }) {
  const [open, setOpen] = useState(false);
  const text = useMemo(() => (open ? stringifyJson(native ?? request, 2) : ""), [open]);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>As JSON</summary>
      <pre>
        <Text text={text} keep={2000} />
      </pre>
    </details>
  );
}

export function RequestParts({ detail, locations, findings, chosen, choose }: PartsProps) {
  const [all, setAll] = useState(false);
  const rendered = detail.prompt !== undefined;
  const lacks = ({ state }: PromptLocation): boolean => state === "missing" || state === "partly";
  const pathsWithLack = new Set(locations.filter(lacks).map(({ path }) => path));
  // A finding names a message. Where a part of that is lacking, its other parts are not at fault.
  function findingAt(location: PromptLocation): Finding | undefined {
    if (!lacks(location) && pathsWithLack.has(location.path)) return undefined;
    const path = `request.${location.path}`;
    const isOfIt = (quote: Quote): boolean => isWithin(path, quote.in) || isWithin(quote.in, path);
    return findings.find(({ evidence }) => evidence.quotes?.some(isOfIt));
  }
  const shown = [...locations.entries()].filter(
    ([index, location]) =>
      all || index >= locations.length - RECENT || lacks(location) || findingAt(location),
  );
  return (
    <>
      {rendered && <p class="note">{summarise(locations)}</p>}
      {shown.length < locations.length && (
        <button type="button" class="fold" onClick={() => setAll(true)}>
          {counted(locations.length - shown.length, "earlier part")}
        </button>
      )}
      <ul class="parts">
        {shown.map(([index, location]) => {
          const finding = findingAt(location);
          const doubt = STATE_WORDS[location.state ?? "found"];
          const tone = finding?.severity === "error" ? "fail" : finding || doubt ? "warning" : "pass";
          const state = location.state === "missing" ? doubt : (finding?.rule ?? doubt);
          return (
            <li key={index}>
              <button
                type="button"
                class={tone}
                disabled={!location.range}
                aria-pressed={index === chosen}
                title={location.path}
                onClick={() => choose(index)}
              >
                <span class={`role is-${location.kind}`}>{location.label}</span>
                <span class="gist one-line">{clip(location.text, 200)}</span>
                {(rendered || finding) && (
                  <span class="state">
                    <Sign tone={tone} /> {state ?? <span class="unseen">in the prompt</span>}
                  </span>
                )}
              </button>
            </li>
          );
        })}
      </ul>
      <AsSent detail={detail} />
    </>
  );
}

export function PromptText({ prompt, locations, chosen }: Choice & { prompt: string }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const mark = box.current?.querySelector<HTMLElement>(".lit");
    if (mark) box.current?.parentElement?.scrollTo({ top: mark.offsetTop - 60 });
  }, [chosen]);
  const found = [...locations.entries()]
    .flatMap(([index, { range, ...location }]) => (range ? [{ index, range, ...location }] : []))
    .sort((a, b) => a.range[0] - b.range[0]);
  // In a long prompt only the parts near the chosen one, or the last ones, are marked.
  const centre = chosen === undefined ? found.length : found.findIndex(({ index }) => index === chosen);
  let at = 0;
  const marked = found
    .slice(Math.max(0, centre - 2 * RECENT), centre + RECENT)
    .map(({ index, range: [start, end], kind, label, path }) => {
      if (start < at) return null;
      const before = prompt.slice(at, start);
      at = end;
      return (
        <Fragment key={index}>
          <Text text={before} keep={300} />
          <mark
            class={`is-${kind}${index === chosen ? " lit" : ""}`}
            data-label={kind === "tool" ? path : label}
            title={path}
          >
            <Text text={prompt.slice(start, end)} keep={200} />
          </mark>
        </Fragment>
      );
    });
  return (
    <pre class="prompt padded" ref={box}>
      {marked}
      <Text text={prompt.slice(at)} keep={300} />
    </pre>
  );
}
