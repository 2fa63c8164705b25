import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { readHistory } from "../../../core/history.js";
import { clip } from "../../../util/text.js";
import type { Entry, Heard } from "../../page/entry.js";
import { type Call, callsOf, type LinkedTurn, pairResults } from "../analysis/turns.js";
import { faultsOf } from "../data/run.js";
import { loadDetail } from "../data/source.js";
import { link, selecting } from "../data/url-state.js";
import { Icon } from "../parts/icon.js";
import { LayerTag, StatusBadge, toneOf, toneOfFinding } from "../parts/status.js";
import { Text, usePaged } from "../parts/text.js";
import { describeChanges } from "./changes.js";
import { whyNoDetail } from "./shown.js";
import { describeUsage, foundNoCache } from "./turn-chart.js";

const KEPT = 160;
const MOST_MESSAGES = 8;
const MOST_CALLS = 50;

/** Of a long message, only the start comes with the result. The rest is in the request of `entry`. */
function HeardText({ heard: { text, cutFrom }, entry }: { heard: Heard; entry: Entry }) {
  const [whole, setWhole] = useState<string>();
  async function load(place: number): Promise<void> {
    const detail = await loadDetail(entry);
    setWhole(
      detail ? readHistory(detail.request)[place]?.text : `${text}\n\n${whyNoDetail(entry, "the rest")}`,
    );
  }
  if (cutFrom === undefined) return <Text text={text.trim()} keep={KEPT} />;
  if (whole !== undefined) return <Text text={whole} keep={text.length} />;
  return (
    <>
      <Text text={clip(text, 2 * KEPT)} />
      <button type="button" class="fold" onClick={() => load(cutFrom)}>
        Show the rest
      </button>
    </>
  );
}

function Said({ who, type, children }: { who: string; type?: string; children: ComponentChildren }) {
  return (
    <div class="said">
      <span class="role">{who}</span>
      <pre>
        <span class={type && `as-${type}`}>{children}</span>
      </pre>
    </div>
  );
}

interface CallProps extends Pick<LinkedTurn, "next"> {
  role: string;
  call: Call;
  answer?: Heard;
}

function CallView({ role, call, answer, next }: CallProps) {
  return (
    <div class="said">
      <span class="role">{role}</span>
      <div>
        <pre>
          <span class="as-name">{call.function.name}</span>{" "}
          <span class="as-argument">
            <Text text={call.function.arguments} keep={KEPT} />
          </span>
        </pre>
        <div class="answer">
          <Icon name="reply" />
          <span class="unseen">Result:</span>
          {answer && next ? (
            <pre>
              <HeardText heard={answer} entry={next.entry} />
            </pre>
          ) : (
            <em class="muted">
              {next && !next.result?.heard ? "its result is not in this report" : "no result was sent"}
            </em>
          )}
        </div>
      </div>
    </div>
  );
}

interface Props extends LinkedTurn {
  chosen: boolean;
  first: boolean;
  children?: ComponentChildren;
}

export function TurnView({ turn, heard, next, chosen, first, children }: Props) {
  const { entry, result } = turn;
  const calls = callsOf(turn);
  const answers = next ? pairResults(calls, next) : [];
  const role = result?.repairedCalls ? "repaired call" : "call";
  const [messages, moreMessages] = usePaged(heard, MOST_MESSAGES);
  const [shownCalls, moreCalls] = usePaged(calls, MOST_CALLS);
  const card = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (chosen) card.current?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const texts = [
    ["reasoning", "reasoning", result?.reply?.reasoning_content],
    ["assistant", "content", result?.reply?.content],
  ] as const;
  const failure = result?.attempts[0]?.error;
  return (
    <li ref={card} class={`card turn ${toneOf(entry)}`} aria-current={chosen && "step"}>
      <h3>
        Turn {entry.turn} <StatusBadge entry={entry} /> {first && <span class="tag new">first fault</span>}
        <span class="muted minor">{describeUsage(entry)}</span>
        <a href={link({ ...selecting(entry), view: undefined })}>{entry.case}</a>
      </h3>
      {messages.map((message, index) => (
        <Said key={index} who={message.role === "tool" ? "result" : message.role}>
          <HeardText heard={message} entry={entry} />
        </Said>
      ))}
      {moreMessages}
      {texts.map(
        ([who, type, text]) =>
          text?.trim() && (
            <Said key={who} who={who} type={type}>
              <Text text={text.trim()} keep={KEPT} />
            </Said>
          ),
      )}
      {shownCalls.map((call, index) => (
        <CallView key={index} role={role} call={call} answer={answers[index]} next={next} />
      ))}
      {moreCalls}
      {failure && (
        <Said who="error">
          <Text text={failure.message} keep={KEPT} />
        </Said>
      )}
      {!result && <p class="empty">This page had no room for this turn.</p>}
      {faultsOf(entry).map((fault, index) => (
        <p key={index} class={`turn-fault ${toneOfFinding(fault)}`}>
          <strong class="rule">{fault.rule}</strong> <LayerTag layer={fault.layer} />{" "}
          <Text prose text={fault.caused_by ? `Follows from ${fault.caused_by.case}.` : fault.message} />
        </p>
      ))}
      {foundNoCache(entry) && (
        <p class="turn-fault skip">
          Nothing came from the cache, so the server processed the earlier turns again. It may have dropped
          its cache for another request, or been restarted.
        </p>
      )}
      {result?.changes && <div class="turn-fault skip">{describeChanges(result.changes)}</div>}
      {children}
    </li>
  );
}
