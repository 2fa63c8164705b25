import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { AttemptResult } from "../../../core/result.js";
import { piecesOf, type SpanMap } from "../analysis/span-map.js";
import type { Field, Trace } from "../analysis/traces.js";
import { Path, Text, usePaged } from "../parts/text.js";
import { LinkedPiece } from "./linked-text.js";
import type { Pin } from "./shown.js";

interface RowProps extends Pick<Field, "path" | "valueType"> {
  look?: string;
  children: ComponentChildren;
}

export const FieldRow = ({ path, valueType, look = "", children }: RowProps) => (
  <div class={`field ${look}`} data-path={path}>
    <dt>
      <Path path={path} /> {valueType && <span class="type">{valueType}</span>}
    </dt>
    <dd>
      <pre>{children}</pre>
    </dd>
  </div>
);

function FieldView({ field, traces, pin }: { field: Field; traces: Trace[]; pin?: Pin }) {
  const { text, type } = field;
  const pieces = useMemo(() => {
    const own = traces.filter((trace) => trace.field === field);
    return piecesOf(text.length, [], own, "at", pin?.offset);
  }, [field]);
  return (
    <FieldRow {...field} look={type === "name" ? "starts-call" : ""}>
      {pieces.map((piece, index) => (
        <LinkedPiece key={index} text={text} piece={piece} type={type} pin={pin} />
      ))}
      {!text && <em class="muted">empty</em>}
    </FieldRow>
  );
}

interface Props {
  map: SpanMap;
  attempt?: AttemptResult;
  pins?: Map<string, Pin>;
}

export function Fields({ map, attempt, pins }: Props) {
  const [fields, more] = usePaged(map.fields, 60);
  if (!attempt) return <p class="empty">Nothing: it was not run.</p>;
  const { error, reply, finish_reason } = attempt;
  const plain = (name: string, text: string, tone = "") => (
    <FieldRow path={name} look={`plain ${tone}`}>
      <Text text={text} />
    </FieldRow>
  );
  return (
    <>
      {" "}
      <dl class="fields padded">
        {fields.map((field) => (
          <FieldView key={field.path} field={field} traces={map.traces} pin={pins?.get(field.path)} />
        ))}
        {reply && !reply.tool_calls && plain("tool_calls", "none")}
        {reply && plain("finish_reason", finish_reason ?? "none")}
        {error &&
          plain(error.status ? `HTTP ${error.status}` : `${error.kind} error`, error.message, "broken")}
        {!reply && !error && plain("reply", "none")}
      </dl>
      {more}
    </>
  );
}
