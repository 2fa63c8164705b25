// A stream carries a secret a few characters at a time, so its events are masked as the texts that they add up to.
import type { StreamStep } from "../../core/observation.js";
import { groupBy } from "../../util/group-by.js";
import { tryParseJson } from "../../util/json.js";
import { endOfString } from "../../util/json-spelling.js";
import type { Redactor } from "./redactor.js";

/** A string value in an event. */
interface Fragment {
  /** Of the whole event. */
  data: string;
  key: string;
  /** Of its literal, with the quotes. */
  start: number;
  end: number;
  original: string;
  text: string;
}

function listFragments(data: string): Fragment[] {
  const fragments: Fragment[] = [];
  const member = /"(\w+)":\s*"/g;
  for (let match = member.exec(data); match; match = member.exec(data)) {
    const start = member.lastIndex - 1;
    const end = endOfString(data, start) + 1;
    const literal = data.slice(start, end);
    const text = literal.includes("\\") ? tryParseJson(literal) : literal.slice(1, -1);
    if (typeof text === "string")
      fragments.push({ data, key: match[1] ?? "", start, end, original: text, text });
    member.lastIndex = end;
  }
  return fragments;
}

function maskJoined(fragments: Fragment[], redactor: Redactor): void {
  const masked = redactor.redact(fragments.map(({ text }) => text).join(""));
  let at = 0;
  for (const fragment of fragments) {
    const end = at + fragment.text.length;
    fragment.text = masked.slice(at, end);
    at = end;
  }
}

/** Probabilities spell each token out again, as text and as bytes. */
function withoutProbabilities(data: string): string {
  if (!/"logprobs":\s*[[{]/.test(data) || tryParseJson(data) === undefined) return data;
  return JSON.stringify(JSON.parse(data, (key, value) => (key === "logprobs" ? null : value)));
}

function rewrite(data: string, fragments: Fragment[]): string {
  const changed = fragments.filter(({ text, original }) => text !== original);
  if (changed.length === 0) return data;
  return withoutProbabilities(
    changed.reduceRight(
      (event, { start, end, text }) => event.slice(0, start) + JSON.stringify(text) + event.slice(end),
      data,
    ),
  );
}

export function maskStream(steps: StreamStep[], redactor: Redactor): StreamStep[] {
  const events = steps.map((step) => ({ step, fragments: listFragments(step.data) }));
  const all = events.flatMap(({ fragments }) => fragments);
  for (const ofKey of groupBy(all, ({ key }) => key).values()) {
    // Such as the reply's id, which every event repeats whole.
    if (ofKey.every(({ text }) => text === ofKey[0]?.text)) continue;
    maskJoined(ofKey, redactor);
    // The events of parallel calls may alternate, and then only their indexes tell them apart.
    const byIndex = groupBy(ofKey, ({ data }) => data.match(/index":\s*\d+/g)?.join() ?? "");
    if (byIndex.size > 1) for (const fragments of byIndex.values()) maskJoined(fragments, redactor);
  }
  return events.map(({ step, fragments }) => {
    const data = redactor.redact(rewrite(step.data, fragments));
    return data === step.data ? step : { ...step, data };
  });
}
