// What the proxy changed in an exchange, and the client's side of it.
import { useState } from "preact/hooks";
import { stringifyJson } from "../../../util/json.js";
import type { Entry, PageResult } from "../../page/entry.js";
import { loadDetail } from "../data/source.js";
import { useLoaded } from "../data/use-loaded.js";
import { Text } from "../parts/text.js";
import { whyNoDetail } from "./shown.js";

function ClientSide({ entry }: { entry: Entry }) {
  const { done, value: detail } = useLoaded(entry, loadDetail);
  if (!done) return null;
  if (!detail) return <p class="empty">{whyNoDetail(entry, "the client’s side")}</p>;
  const parts = [
    ["The client sent", detail.client?.request],
    ["The client got", detail.client?.reply],
  ] as const;
  return (
    <>
      <p class="muted">The views below show what the server got and answered.</p>
      {parts.map(
        ([caption, value]) =>
          value && (
            <figure key={caption}>
              <figcaption>{caption}</figcaption>
              <pre>
                <Text text={stringifyJson(value, 2)} keep={2000} />
              </pre>
            </figure>
          ),
      )}
    </>
  );
}

export function Changes({ entry, result: { changes } }: { entry: Entry; result: PageResult }) {
  const [open, setOpen] = useState(false);
  if (!changes?.length) return null;
  return (
    <section class="card findings" aria-label="Changes by the proxy">
      <div class="finding">
        <span aria-hidden="true">⇄</span>
        <div>
          {changes.map(({ adapter, message }, index) => (
            <p key={index}>
              <strong class="rule">{adapter}</strong> <Text prose text={message} keep={300} />
            </p>
          ))}
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>The client’s side</summary>
            {open && <ClientSide entry={entry} />}
          </details>
        </div>
      </div>
    </section>
  );
}
