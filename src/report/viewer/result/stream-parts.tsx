import type { StreamStep } from "../../../core/observation.js";
import type { AttemptResult } from "../../../core/result.js";
import { isObject, tryParseJson } from "../../../util/json.js";
import { clip } from "../../../util/text.js";
import type { StreamFault } from "../analysis/stream-fault.js";
import type { Field } from "../analysis/traces.js";
import { Sign, toneOfFinding } from "../parts/status.js";
import { Text } from "../parts/text.js";
import { FieldRow } from "./fields.js";

const LISTED = 11;

export interface Props {
  steps: StreamStep[];
  attempt: AttemptResult;
  at: number;
  fault?: StreamFault;
  go(index: number): void;
}

/** A field after an event: its text so far, of which that from `since` on is new. */
type Growth = Field & { since: number };

export const duration = (ms: number): string =>
  ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;

function fieldsAt(steps: StreamStep[], { reply }: AttemptResult, at: number): Growth[] {
  const [before, now] = [steps[at - 1], steps[at]];
  const grown = (path: string, type: Field["type"], text?: string | null, length = 0, since = 0): Growth[] =>
    length > 0 ? [{ path, type, text: (text ?? "").slice(0, length), since }] : [];
  return [
    ...grown("reasoning_content", "reasoning", reply?.reasoning_content, now?.reasoning, before?.reasoning),
    ...grown("content", "content", reply?.content, now?.content, before?.content),
    ...(now?.calls ?? []).flatMap((length, index) => {
      const { name = "", arguments: text } = reply?.tool_calls?.[index]?.function ?? {};
      const nameLength = (step?: StreamStep): number =>
        step?.names?.[index] ?? (step?.calls[index] === undefined ? 0 : name.length);
      return [
        ...grown(`tool_calls[${index}].name`, "name", name, nameLength(now), nameLength(before)),
        ...grown(`tool_calls[${index}].arguments`, "argument", text, length, before?.calls[index]),
      ];
    }),
  ];
}

export const listNews = (steps: StreamStep[], attempt: AttemptResult, at: number): Growth[] =>
  fieldsAt(steps, attempt, at).filter(({ text, since }) => text.length > since);

/** What an event says when it adds no text. */
function summarise({ event, data, unread }: StreamStep): string {
  if (unread) return "after the error, and not read";
  const [, reason] = /"(?:finish|stop|done)_reason":\s*"([^"]*)"/.exec(data) ?? [];
  if (reason) return `finish: ${reason}`;
  if (event) return event;
  if (/"error"\s*:/.test(data)) return "error";
  return isObject(tryParseJson(data)) ? "no text" : clip(data, 40);
}

export function EventList({ steps, attempt, at, fault, go }: Props) {
  const first = Math.max(0, Math.min(at - (LISTED >> 1), steps.length - LISTED));
  return (
    <ol class="events">
      {steps.slice(first, first + LISTED).map((step, offset) => {
        const index = first + offset;
        const news = listNews(steps, attempt, index);
        return (
          <li key={index}>
            <button
              type="button"
              class={index === fault?.step ? toneOfFinding(fault.finding) : undefined}
              aria-current={index === at && "step"}
              onClick={() => go(index)}
            >
              <span class="number">{index + 1}</span>
              <span class="gap-time">+{duration(step.ms - (steps[index - 1]?.ms ?? 0))}</span>
              <span class="delta one-line">
                {news.map(({ path, type, text, since }) => (
                  <span key={path} class={`as-${type}`} title={path}>
                    <Text text={clip(text.slice(since, since + 81), 80)} reveal />
                  </span>
                ))}
                {news.length === 0 && <em class="muted">{summarise(step)}</em>}
              </span>
              {index === fault?.step && (
                <span class="state">
                  <Sign tone={toneOfFinding(fault.finding)} /> fault
                </span>
              )}
            </button>
          </li>
        );
      })}
    </ol>
  );
}

export function Assembled({ steps, attempt, at }: Pick<Props, "steps" | "attempt" | "at">) {
  const fields = fieldsAt(steps, attempt, at);
  if (fields.length === 0) return <p class="empty">Nothing yet.</p>;
  return (
    <dl class="fields padded">
      {fields.map(({ path, type, text, since }) => (
        <FieldRow key={path} path={path}>
          <span class={`as-${type}`}>
            <Text text={text.slice(0, since)} keep={240} />
          </span>
          {since < text.length && (
            <ins class={`as-${type} lit`}>
              <Text text={text.slice(since)} reveal={text.length - since < 24} keep={240} />
            </ins>
          )}
        </FieldRow>
      ))}
    </dl>
  );
}
