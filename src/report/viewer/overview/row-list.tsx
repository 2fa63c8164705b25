import type { ComponentChildren } from "preact";
import { counted } from "../parts/status.js";
import { usePaged } from "../parts/text.js";

interface Props<Item> {
  title: string;
  items: Item[];
  /** How many rows are shown at first. */
  size: number;
  note?: string;
  children(item: Item): ComponentChildren;
}

/** A section of the overview with a row for each item. Without items it is left out. */
export function RowList<Item>({ title, items, size, note, children }: Props<Item>) {
  const [shown, more] = usePaged(items, size);
  if (items.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul class="card rows">
        {shown.map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {more}
      {note && <p class="note">{note}</p>}
    </section>
  );
}

export const ResultCount = ({ count }: { count: number }) => (
  <span class="count">
    <b>{counted(count)}</b> {count === 1 ? "result" : "results"}
  </span>
);
