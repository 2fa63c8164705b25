// A model's text on the page. Every sign is drawn by the style sheet, so what is copied is the text itself.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { urlState } from "../data/url-state.js";
import { counted } from "./status.js";

const FIRST_STEP = 4000;

const SPACES: Record<string, string> = { " ": "space", "\t": "tab", "\n": "newline" };
/** These draw nothing, or reorder the text around them, so they are always shown. Joiners are part of emoji. */
const UNSEEN = /((?![\t\n\u{e0020}-\u{e007f}]|\p{Join_Control})[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029\uff5c])/u;
/** With them: whitespace, and what passes for ASCII. A Greek or Cyrillic letter counts only beside a Latin one. */
const DECEPTIVE =
  /([\s\p{Cc}\p{Cf}\p{Cs}\u2010-\u2015\u2018\u2019\u201c\u201d\u2212\u2223\u2502\u2581\uff01-\uff5e\ufffd]|(?<=[a-zA-Z])[\u0370-\u04ff]|[\u0370-\u04ff](?=[a-zA-Z]))/u;

function Marked({ character, reveal }: { character: string; reveal: boolean }) {
  // DeepSeek's markers are full of this bar, and only East Asian fonts have it.
  const drawn = character === "\uff5c" && <span class="wide-bar">{character}</span>;
  if (drawn && !reveal) return drawn;
  const space = SPACES[character];
  if (space) return <span class={`seen ${space}`}>{character}</span>;
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return (
    <span class="coded" data-code={`U+${code}`}>
      {drawn || <bdi>{character}</bdi>}
    </span>
  );
}

const markUp = (text: string, reveal: boolean): ComponentChildren =>
  text
    .split(reveal ? DECEPTIVE : UNSEEN)
    .map((part, index) => (index % 2 ? <Marked key={index} character={part} reveal={reveal} /> : part));

interface Props {
  text: string;
  /** Show whitespace and look-alikes, whatever the user chose. */
  reveal?: boolean;
  /** A sentence of ours that may quote the model. Its spaces are of no interest. */
  prose?: boolean;
  /** How much of a long text stays in sight at each end. */
  keep?: number;
}

/** The nearest cut at or before `at` that splits no character, and if possible no line. */
function cutAt(text: string, at: number, keep: number): number {
  const from = Math.max(0, at - Math.min(80, keep >> 1));
  const line = text.slice(from, at).lastIndexOf("\n");
  return line >= 0 ? from + line + 1 : /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
}

/** Folds the middle of a long text. It opens in growing steps, so that no click can freeze the page. */
export function Text({ text, reveal, prose, keep = 600 }: Props) {
  const [opened, setOpened] = useState(0);
  const shown = reveal || (Boolean(urlState.invisibles) && !prose);
  if (text.length <= opened + 3 * keep) return <>{markUp(text, shown)}</>;
  const [head, tail] = [cutAt(text, keep + opened, keep), cutAt(text, text.length - keep, keep)];
  const step = Math.min(Math.max(FIRST_STEP, opened), shown ? 2 * FIRST_STEP : 25 * FIRST_STEP);
  return (
    <>
      {markUp(text.slice(0, head), shown)}
      <button type="button" class="fold" onClick={() => setOpened(opened + step)}>
        {counted(tail - head)} more characters
      </button>
      {markUp(text.slice(tail), shown)}
    </>
  );
}

interface ProseProps extends Pick<Props, "text" | "keep"> {
  as?: "p" | "h2" | "h3" | "li" | "dd" | "pre" | "span" | "b";
  class?: string;
}

/** A sentence of ours in an element of its own. */
export const Prose = ({ as: Tag = "p", class: className, ...text }: ProseProps) => (
  <Tag class={className}>
    <Text prose {...text} />
  </Tag>
);

/** A path such as `tool_calls[0].arguments.text`, which may wrap at its dots. */
export function Path({ path }: { path: string }) {
  return (
    <code class="path">
      {path
        .slice(0, 300)
        .split(/(?=\.)/)
        .map((step, index) => (
          <span key={index}>
            <wbr />
            {step}
          </span>
        ))}
    </code>
  );
}

/** Shows a long list bit by bit: the items so far, and the button for more. */
export function usePaged<Item>(items: Item[], size: number): [shown: Item[], more: ComponentChildren] {
  const [limit, setLimit] = useState(size);
  const more = items.length > limit && (
    <button type="button" class="fold" onClick={() => setLimit(limit + Math.max(size, 50))}>
      Show more ({counted(items.length - limit)} left)
    </button>
  );
  return [items.slice(0, limit), more];
}
