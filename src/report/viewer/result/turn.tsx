import type { AssistantMessage } from "../../../core/reply.js";
import type { Entry, Heard, PageResult } from "../../page/entry.js";
import { faultsOf } from "../data/run.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { Icon } from "../parts/icon.js";
import { LayerTag, StatusBadge, toneOf, toneOfFinding } from "../parts/status.js";
import { Text } from "../parts/text.js";

const KEPT = 160;

type Call = NonNullable<AssistantMessage["tool_calls"]>[number];

export interface Turn {
  entry: Entry;
  result?: PageResult;
}

/** A retry or a branch has the same turn number, so the next turn need not be the next exchange. */
function answerTo({ id }: Call, turn: Turn, later: Turn[]): Heard | undefined {
  return later
    .filter(({ entry }) => entry.turn === (turn.entry.turn ?? 0) + 1)
    .flatMap(({ result }) => result?.heard ?? [])
    .find(({ answers }) => answers === (id ?? ""));
}

function Said({ who, text, type }: { who: string; text: string; type?: string }) {
  return (
    <div class="said">
      <span class="role">{who}</span>
      <pre>
        <span class={type && `as-${type}`}>
          <Text text={text.trim()} keep={KEPT} />
        </span>
      </pre>
    </div>
  );
}

export function TurnView({
  turn,
  earlier,
  later,
  chosen,
  first,
}: {
  turn: Turn;
  earlier: Turn[];
  later: Turn[];
  chosen: boolean;
  first: boolean;
}) {
  const { link } = useNavigation();
  const { entry, result } = turn;
  const { reasoning_content: reasoning, content, tool_calls: calls = [] } = result?.reply ?? {};
  const joined = new Set(
    earlier.flatMap((each) => each.result?.reply?.tool_calls?.map(({ id }) => id ?? "") ?? []),
  );
  const failure = result?.attempts[0]?.error;
  return (
    <li class={`card turn ${toneOf(entry)}`} aria-current={chosen && "step"}>
      <h3>
        Turn {entry.turn} <StatusBadge entry={entry} /> {first && <span class="tag new">first fault</span>}
        <a href={link({ ...selecting(entry), view: undefined })}>{entry.case}</a>
      </h3>
      {result?.heard
        ?.filter(({ answers }) => answers === undefined || !joined.has(answers))
        .slice(-8)
        .map(({ role, text }, index) => (
          <Said key={index} who={role === "tool" ? "result" : role} text={text} />
        ))}
      {reasoning && <Said who="reasoning" type="reasoning" text={reasoning} />}
      {content && <Said who="assistant" type="content" text={content} />}
      {calls.slice(0, 50).map((call, index) => {
        const answer = answerTo(call, turn, later);
        return (
          <div key={index} class="said">
            <span class="role">call</span>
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
                {answer ? (
                  <pre>
                    <Text text={answer.text} keep={KEPT} />
                  </pre>
                ) : (
                  <em class="muted">
                    {later.some((next) => !next.result?.heard)
                      ? "its result is not in this report"
                      : "no result was sent"}
                  </em>
                )}
              </div>
            </div>
          </div>
        );
      })}
      {failure && <Said who="error" text={failure.message} />}
      {!result && <p class="empty">This page had no room for this turn.</p>}
      {faultsOf(entry).map(({ rule, layer, severity, message, caused_by }, index) => (
        <p key={index} class={`turn-fault ${toneOfFinding({ severity })}`}>
          <strong class="rule">{rule}</strong> <LayerTag layer={layer} />{" "}
          {caused_by ? `Follows from ${caused_by.case}.` : message}
        </p>
      ))}
    </li>
  );
}
