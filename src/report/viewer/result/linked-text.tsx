// The two sides of the span map, in pieces that light up their partners.
import { createContext, Fragment } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Span } from "../../../model/reading.js";
import type { AttemptResult } from "../../../model/result.js";
import { type Piece, piecesOf, type SpanMap } from "../analysis/span-map.js";
import type { Field, Trace } from "../analysis/traces.js";
import { Paged, Path, Text } from "../parts/text.js";

const PIECES = 600;
/** A longer departure would drown in signs. */
const REVEAL_UP_TO = 24;

export const Linking = createContext({
  active: [] as Trace[],
  setActive(_traces: Trace[]): void {},
  ids: new Map<Trace, number>(),
});

function LinkedPiece({ text, piece, type }: { text: string; piece: Piece; type?: string }) {
  const { active, setActive, ids } = useContext(Linking);
  const { range, traces } = piece;
  const part = text.slice(...range);
  const departure = traces.find(({ fate }) => fate !== "kept");
  const small =
    departure && [departure.raw, departure.at].every((side) => !side || side[1] - side[0] <= REVEAL_UP_TO);
  const body = useMemo(
    () => (
      <Text
        text={part}
        reveal={!text.trim() || (departure && (small || (!part.trim() && departure.fate !== "moved")))}
      />
    ),
    [piece],
  );
  const classes = [
    type && `as-${type}`,
    departure?.fate,
    !part && "gap",
    traces.some((trace) => active.includes(trace)) && "lit",
  ];
  if (traces.length === 0) return <span class={type && `as-${type}`}>{body}</span>;
  const point = (): void =>
    setActive(departure ? [departure, ...traces.filter((trace) => trace !== departure)] : traces);
  const leave = (): void => setActive([]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button could not wrap over lines as text does
    <span
      class={classes.filter(Boolean).join(" ")}
      data-traces={traces.map((trace) => ids.get(trace)).join(" ")}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: focus shows the keyboard user what hover shows
      tabIndex={0}
      onMouseEnter={point}
      onFocus={point}
      onMouseLeave={leave}
      onBlur={leave}
    >
      {body}
    </span>
  );
}

interface RawProps {
  raw: string;
  spans?: Span[];
  traces?: Trace[];
  refusedAt?: number;
}

export function RawText({ raw, spans, traces, refusedAt }: RawProps) {
  const pieces = useMemo(
    () => piecesOf(raw.length, spans ?? [], traces ?? [], "raw", refusedAt === undefined ? [] : [refusedAt]),
    [raw, spans, traces],
  );
  const refusal = <mark class="refusal">refused here</mark>;
  if (!raw && refusedAt === undefined) return <p class="empty">Nothing: the turn ended at once.</p>;
  return (
    <pre class="raw">
      <Paged items={pieces} size={PIECES}>
        {(shown) =>
          shown.map((piece, index) => (
            <Fragment key={index}>
              {piece.range[0] === refusedAt && refusal}
              <LinkedPiece text={raw} piece={piece} type={piece.span?.type} />
            </Fragment>
          ))
        }
      </Paged>
      {refusedAt !== undefined && refusedAt >= raw.length && refusal}
    </pre>
  );
}

function FieldView({ field, traces }: { field: Field; traces: Trace[] }) {
  const { path, text, type, valueType } = field;
  const pieces = useMemo(
    () =>
      piecesOf(
        text.length,
        [],
        traces.filter((trace) => trace.field === field),
        "at",
      ),
    [field],
  );
  return (
    <div class={type === "name" ? "field starts-call" : "field"}>
      <dt>
        <Path path={path} /> {valueType && <span class="type">{valueType}</span>}
      </dt>
      <dd>
        <pre>
          {pieces.map((piece, index) => (
            <LinkedPiece key={index} text={text} piece={piece} type={type} />
          ))}
          {!text && <em class="muted">empty</em>}
        </pre>
      </dd>
    </div>
  );
}

export function Fields({ map, attempt }: { map: SpanMap; attempt?: AttemptResult }) {
  if (!attempt) return <p class="empty">Nothing: it was not run.</p>;
  const { error, reply, finish_reason } = attempt;
  const plain = (name: string, text: string, tone = "") => (
    <div class={`field plain ${tone}`}>
      <dt>
        <Path path={name} />
      </dt>
      <dd>
        <pre>
          <Text text={text} />
        </pre>
      </dd>
    </div>
  );
  return (
    <Paged items={map.fields} size={60}>
      {(fields) => (
        <dl class="fields">
          {fields.map((field) => (
            <FieldView key={field.path} field={field} traces={map.traces} />
          ))}
          {reply && !reply.tool_calls && plain("tool_calls", "none")}
          {reply && plain("finish_reason", finish_reason ?? "none")}
          {error &&
            plain(error.status ? `HTTP ${error.status}` : `${error.kind} error`, error.message, "broken")}
          {!reply && !error && plain("reply", "none")}
        </dl>
      )}
    </Paged>
  );
}
