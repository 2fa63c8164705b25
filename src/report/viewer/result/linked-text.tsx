// Text in pieces that light up their partners on the other side of the span map.

import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Span } from "../../../core/reading.js";
import { type Piece, piecesOf } from "../analysis/span-map.js";
import type { Trace } from "../analysis/traces.js";
import { urlState } from "../data/url-state.js";
import { Text, usePaged } from "../parts/text.js";
import type { Pin } from "./shown.js";

const PIECES = 600;
/** A longer departure would drown in signs. */
const REVEAL_UP_TO = 24;
/** Of what arrived unchanged, so little is shown at first that a departure after it stays in sight. */
const KEPT_BESIDE_DEPARTURE = 120;

export const Linking = createContext({
  active: [] as Trace[],
  setActive(_traces: Trace[]): void {},
  ids: new Map<Trace, number>(),
  hasDeparture: false,
});

interface PieceProps {
  text: string;
  piece: Piece;
  type?: string;
}

function PieceView({ text, piece, type }: PieceProps) {
  const { active, setActive, ids, hasDeparture } = useContext(Linking);
  const { range, traces } = piece;
  const part = text.slice(...range);
  const departure = traces.find(({ outcome }) => outcome !== "kept");
  const small =
    departure &&
    departure.outcome !== "moved" &&
    [departure.raw, departure.at].every((side) => !side || side[1] - side[0] <= REVEAL_UP_TO);
  const body = useMemo(
    () => (
      <Text
        text={part}
        keep={hasDeparture && !departure ? KEPT_BESIDE_DEPARTURE : undefined}
        reveal={!text.trim() || (departure && (small || (!part.trim() && departure.outcome !== "moved")))}
      />
    ),
    [piece, urlState.invisibles],
  );
  const classes = [
    type && `as-${type}`,
    departure?.outcome,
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

const PinSign = ({ pin }: { pin: Pin }) => <mark class={`pin ${pin.tone}`}>{pin.label}</mark>;

export const LinkedPiece = ({ pin, ...props }: PieceProps & { pin?: Pin }) => (
  <>
    {props.piece.range[0] === pin?.offset && <PinSign pin={pin} />}
    <PieceView {...props} />
  </>
);

interface RawProps {
  raw: string;
  spans?: Span[];
  traces?: Trace[];
  pin?: Pin;
}

export function RawText({ raw, spans, traces, pin }: RawProps) {
  const pieces = useMemo(
    () => piecesOf(raw.length, spans ?? [], traces ?? [], "raw", pin?.offset),
    [raw, spans, traces],
  );
  const [shown, more] = usePaged(pieces, PIECES);
  if (!raw && !pin) return <p class="empty">Nothing: the turn ended at once.</p>;
  return (
    <pre class="raw padded">
      {shown.map((piece, index) => (
        <LinkedPiece key={index} text={raw} piece={piece} type={piece.span?.type} pin={pin} />
      ))}
      {more}
      {pin && pin.offset >= raw.length && <PinSign pin={pin} />}
    </pre>
  );
}
