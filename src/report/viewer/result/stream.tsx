// A stream event by event, beside the message as far as it has come.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Finding } from "../../../core/result.js";
import { streamFault } from "../analysis/stream-fault.js";
import { useKeys } from "../data/keys.js";
import { loadDetail } from "../data/source.js";
import { amend, navigate, urlState } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { IconButton } from "../parts/icon.js";
import { counted, Sign, toneOfFinding } from "../parts/status.js";
import { Text } from "../parts/text.js";
import { byImportance, type Shown, whyNoDetail } from "./shown.js";
import { Assembled, duration, EventList, type Props } from "./stream-parts.js";
import { Timeline } from "./timeline.js";

/** Playing keeps the recorded pace, within what the eye can follow. */
const [FASTEST_MS, SLOWEST_MS] = [60, 1000];

function Player({ steps, attempt, findings }: Pick<Props, "steps" | "attempt"> & { findings: Finding[] }) {
  const fault = useMemo(() => streamFault(findings, attempt, steps), [steps]);
  const last = steps.length - 1;
  const within = (index: number): number => Math.max(0, Math.min(last, index));
  const opening = fault?.step ?? last;
  const inAddress = Number(urlState.step) >= 1 ? within(Math.trunc(Number(urlState.step)) - 1) : opening;
  const [at, setAt] = useState(inAddress);
  useLayoutEffect(() => setAt(inAddress), [inAddress]);
  const [playing, setPlaying] = useState(false);
  const go = (index: number): void => {
    setPlaying(false);
    setAt(within(index));
  };
  useLayoutEffect(() => {
    if (!playing && at === inAddress) return;
    const gap = (steps[at + 1]?.ms ?? 0) - (steps[at]?.ms ?? 0);
    const advance = (): void => (at < last ? setAt(at + 1) : setPlaying(false));
    // Browsers limit how often the address may change, so it follows once the step has come to rest.
    const remember = (): void =>
      (urlState.step ? amend : navigate)({ step: at === opening ? undefined : String(at + 1) });
    const timer = playing
      ? setTimeout(advance, Math.min(SLOWEST_MS, Math.max(FASTEST_MS, gap)))
      : setTimeout(remember, 200);
    return () => clearTimeout(timer);
  }, [at, playing]);
  useKeys({ ".": () => go(at + 1), ",": () => go(at - 1), f: fault && (() => go(fault.step)) });
  const play = (): void => {
    if (!playing && at === last) setAt(0);
    setPlaying(!playing);
  };
  const { ms = 0, data = "", event } = steps[at] ?? {};
  return (
    <section class="stream" aria-label="Stream">
      <div class="controls flow">
        <IconButton icon="previous" label="Previous event" shortcut="," onClick={() => go(at - 1)} />
        <IconButton icon={playing ? "pause" : "play"} label={playing ? "Pause" : "Play"} onClick={play} />
        <IconButton icon="next" label="Next event" shortcut="." onClick={() => go(at + 1)} />
        <p role="status">
          <b>Event {counted(at + 1)}</b> of {counted(steps.length)}{" "}
          <span class="muted">
            at {duration(ms)} of {duration(steps[last]?.ms ?? 0)}
          </span>
        </p>
        {fault && (
          <button
            type="button"
            class={`badge ${toneOfFinding(fault.finding)}`}
            title="Go to the fault (f)"
            onClick={() => go(fault.step)}
          >
            <Sign tone={toneOfFinding(fault.finding)} /> Go to event {counted(fault.step + 1)}:{" "}
            {fault.finding.rule}
          </button>
        )}
      </div>
      <Timeline steps={steps} attempt={attempt} at={at} fault={fault} go={go} />
      <div class="pair">
        <section class="card" aria-label="Events">
          <h3>Events</h3>
          <EventList steps={steps} attempt={attempt} at={at} fault={fault} go={go} />
        </section>
        <section class="card" aria-label="Message so far">
          <h3>Message so far</h3>
          <Assembled steps={steps} attempt={attempt} at={at} />
        </section>
      </div>
      <section class="card wire" aria-label="On the wire">
        <h3>On the wire {event && <span class="muted">event: {event}</span>}</h3>
        <pre class="padded">
          <Text text={data} />
        </pre>
      </section>
    </section>
  );
}

export function Stream({ entry, result, attempt }: Shown) {
  const { done, value: detail } = useLoaded(entry, loadDetail);
  if (!done) return null;
  const steps = attempt && detail?.streams[result.attempts.indexOf(attempt)];
  if (attempt && steps?.length)
    return <Player steps={steps} attempt={attempt} findings={byImportance(result)} />;
  const why = () => {
    if (!attempt || (detail && !steps)) return "No reply of this result came as a stream of events.";
    if (!detail) return whyNoDetail(entry, "the stream's events");
    return attempt.reply?.content || attempt.reply?.tool_calls || attempt.reply?.reasoning_content
      ? "The stream has too many events for this page."
      : "The stream ended before its first event.";
  };
  return <p class="card empty">{why()}</p>;
}
