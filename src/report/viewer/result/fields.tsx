import { Fragment } from "preact";
import { useMemo } from "preact/hooks";
import type { AttemptResult } from "../../../core/result.js";
import { piecesOf, type SpanMap } from "../analysis/span-map.js";
import type { Field, Trace } from "../analysis/traces.js";
import { Paged, Path, Text } from "../parts/text.js";
import { LinkedPiece, PinSign } from "./linked-text.js";
import type { Pin } from "./shown.js";

function FieldView({ field, traces, pin }: { field: Field; traces: Trace[]; pin?: Pin }) {
  const { path, text, type, valueType } = field;
  const pieces = useMemo(
    () =>
      piecesOf(
        text.length,
        [],
        traces.filter((trace) => trace.field === field),
        "at",
        pin && [pin.offset],
      ),
    [field],
  );
  return (
    <div class={type === "name" ? "field starts-call" : "field"} data-path={path}>
      <dt>
        <Path path={path} /> {valueType && <span class="type">{valueType}</span>}
      </dt>
      <dd>
        <pre>
          {pieces.map((piece, index) => (
            <Fragment key={index}>
              {piece.range[0] === pin?.offset && <PinSign pin={pin} />}
              <LinkedPiece text={text} piece={piece} type={type} />
            </Fragment>
          ))}
          {!text && <em class="muted">empty</em>}
        </pre>
      </dd>
    </div>
  );
}

export function Fields({
  map,
  attempt,
  pins,
}: {
  map: SpanMap;
  attempt?: AttemptResult;
  pins?: Map<string, Pin>;
}) {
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
            <FieldView key={field.path} field={field} traces={map.traces} pin={pins?.get(field.path)} />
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
