// What the proxy changed in an exchange, and the client's side of it.
import { useMemo, useState } from "preact/hooks";
import type { Change } from "../../../core/adapters.js";
import { stringifyJson } from "../../../util/json.js";
import type { Entry, PageResult } from "../../page/entry.js";
import { loadDetail } from "../data/source.js";
import { useLoaded } from "../data/use-loaded.js";
import { Icon } from "../parts/icon.js";
import { Text } from "../parts/text.js";
import { OneRowDiff } from "./diff-row.js";
import { whyNoDetail } from "./shown.js";

interface Props {
  entry: Entry;
  result: PageResult;
}

function ChangedJson({
  caption,
  heads,
  left,
  right,
}: {
  caption: string;
  heads: string[];
  left: unknown;
  right: unknown;
}) {
  const row = useMemo(
    () => ({ path: caption, left: stringifyJson(left, 2), right: stringifyJson(right, 2), differs: true }),
    [left, right],
  );
  return (
    <div class="diff card">
      <OneRowDiff heads={heads} row={row} />
    </div>
  );
}

function ClientSide({ entry, result }: Props) {
  const { done, value: detail } = useLoaded(entry, loadDetail);
  if (!done) return null;
  if (!detail) return <p class="empty">{whyNoDetail(entry, "the client’s side")}</p>;
  const { client = {}, native, request } = detail;
  return (
    <>
      <p class="muted">The views below show what the server got and answered.</p>
      {client.request && (
        <ChangedJson
          caption="request"
          heads={["The client sent", "The server got"]}
          left={client.request}
          right={native ?? request}
        />
      )}
      {client.reply && (
        <ChangedJson
          caption="reply"
          heads={["The server answered", "The client got"]}
          left={result.reply}
          right={client.reply}
        />
      )}
    </>
  );
}

export function ChangeLines({ changes }: { changes: Change[] }) {
  return (
    <>
      {changes.map(({ adapter, message }, index) => (
        <p key={index}>
          <strong class="rule">{adapter}</strong> <Text prose text={message} keep={300} />
        </p>
      ))}
    </>
  );
}

export function Changes({ entry, result }: Props) {
  const { changes } = result;
  const [open, setOpen] = useState(false);
  if (!changes?.length) return null;
  return (
    <section class="card findings" aria-label="Changes by the proxy">
      <div class="finding">
        <Icon name="changed" />
        <div>
          <ChangeLines changes={changes} />
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>Before and after</summary>
            {open && <ClientSide entry={entry} result={result} />}
          </details>
        </div>
      </div>
    </section>
  );
}
