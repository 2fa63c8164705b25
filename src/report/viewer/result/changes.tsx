// What the proxy changed in an exchange, and the client's side of it.
import { useState } from "preact/hooks";
import type { Change } from "../../../core/adapters.js";
import { changedRows, replyRows } from "../analysis/changed-rows.js";
import type { ComparedRow } from "../analysis/compared-rows.js";
import { loadDetail } from "../data/source.js";
import { useLoaded } from "../data/use-loaded.js";
import { Icon } from "../parts/icon.js";
import { Text } from "../parts/text.js";
import { DiffTable } from "./diff-table.js";
import { type Shown, whyNoDetail } from "./shown.js";

type Props = Pick<Shown, "entry" | "result">;

function Sides({ name, heads, rows }: { name: string; heads: string[]; rows: ComparedRow[] }) {
  if (!rows.some(({ differs }) => differs)) return <p class="muted">No field of the {name} differs.</p>;
  return (
    <section class="diff mended" aria-label={`Changes to the ${name}`}>
      <DiffTable heads={heads} rows={rows} />
    </section>
  );
}

function ClientSide({ entry, result }: Props) {
  const { done, value: detail } = useLoaded(entry, loadDetail);
  if (!done) return null;
  if (!detail) return <p class="empty">{whyNoDetail(entry, "the client’s side")}</p>;
  const { client = {}, native, request } = detail;
  const [answered] = result.attempts;
  return (
    <>
      <p class="muted">The views below show what the server got and answered.</p>
      {client.request && (
        <Sides
          name="request"
          heads={["The client sent", "The server got"]}
          rows={changedRows("request", client.request, native ?? request)}
        />
      )}
      {client.reply && answered && (
        <Sides
          name="reply"
          heads={["The server answered", "The client got"]}
          rows={replyRows(answered, client.reply)}
        />
      )}
    </>
  );
}

export const describeChanges = (changes: Change[]) =>
  changes.map(({ adapter, message }, index) => (
    <p key={index}>
      <strong class="rule">{adapter}</strong> <Text prose text={message} keep={300} />
    </p>
  ));

export function Changes({ entry, result }: Props) {
  const { changes } = result;
  const [open, setOpen] = useState(false);
  if (!changes?.length) return null;
  return (
    <section class="card findings" aria-label="Changes by the proxy">
      <div class="finding">
        <Icon name="changed" />
        <div>
          {describeChanges(changes)}
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>Before and after</summary>
            {open && <ClientSide entry={entry} result={result} />}
          </details>
        </div>
      </div>
    </section>
  );
}
