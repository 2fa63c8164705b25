import { type ComponentChildren, toChildArray } from "preact";
import { Prose } from "../parts/text.js";

interface Props {
  title: string;
  hint?: string;
  /** They stand as a list, above the children. */
  sentences?: string[];
  children?: ComponentChildren;
}

/** A part of a card. With nothing in it, it is left out. */
export function Part({ title, hint, sentences = [], children }: Props) {
  if (sentences.length === 0 && toChildArray(children).length === 0) return null;
  return (
    <div class="check-part padded">
      <h4>
        {title} {hint && <span class="muted">{hint}</span>}
      </h4>
      {sentences.length > 0 && (
        <ul class="sentences">
          {sentences.map((text) => (
            <Prose key={text} as="li" text={text} />
          ))}
        </ul>
      )}
      {children}
    </div>
  );
}

export const asRemarks = (texts: string[]) =>
  texts.map((text) => <Prose key={text} class="muted" text={text} />);
