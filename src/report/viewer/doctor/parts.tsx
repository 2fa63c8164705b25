import type { ComponentChildren } from "preact";
import { Text } from "../parts/text.js";

export function Part({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    <div class="check-part">
      <h4>
        {title} {hint && <span class="muted">{hint}</span>}
      </h4>
      {children}
    </div>
  );
}

export function Sentences({ items }: { items: string[] }) {
  return (
    <ul class="sentences">
      {items.map((item) => (
        <li key={item}>
          <Text prose text={item} />
        </li>
      ))}
    </ul>
  );
}

export function ListPart({ items, ...part }: { title: string; hint?: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <Part {...part}>
      <Sentences items={items} />
    </Part>
  );
}

export function Remarks({ items }: { items: string[] }) {
  return (
    <>
      {items.map((item) => (
        <p key={item} class="muted">
          <Text prose text={item} />
        </p>
      ))}
    </>
  );
}
