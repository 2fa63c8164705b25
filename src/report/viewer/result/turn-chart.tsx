// A conversation as bars: each turn's prompt against the context, how much of it the cache held, and what went wrong.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Entry } from "../../page/entry.js";
import { faultsOf } from "../data/run.js";
import { linkToTurn } from "../data/url-state.js";
import { Icon } from "../parts/icon.js";
import { counted, Sign, statusWords, toneOf } from "../parts/status.js";

/** The turns that are drawn on each side of the chosen one. */
const REACH = 150;
/** Against a context that is more times the longest prompt than this, the bars would be too low to read. */
const MOST_HEADROOM = 5;
const MOST_NUMBERS = 20;

const hasRule = (entry: Entry, wanted: string): boolean =>
  faultsOf(entry).some(({ rule, leadsTo }) => rule === wanted || leadsTo?.includes(wanted));

export const lostCache = (entry: Entry): boolean => hasRule(entry, "cache-lost");

/** No finding explains it, since the prompt was not seen to change. */
export const foundNoCache = (entry: Entry): boolean =>
  entry.usage?.cached_tokens === 0 && Boolean(entry.usage.reprocessed_tokens) && !lostCache(entry);

const MARKS = [
  { icon: "cache", words: "lost the cache", isOn: lostCache },
  { icon: "emptied", words: "nothing came from the cache", isOn: foundNoCache },
  { icon: "loop", words: "loop", isOn: (entry: Entry) => hasRule(entry, "repeated-call") },
  { icon: "changed", words: "changed by the proxy", isOn: ({ changedBy }: Entry) => changedBy !== undefined },
] as const;

const PARTS = ["cached", "reprocessed", "new", "cache unknown"] as const;

/** From the bottom of the bar up, in the order of `PARTS`. */
function splitPrompt({ usage = {} }: Entry): number[] {
  const { prompt_tokens: all = 0, cached_tokens: cached, reprocessed_tokens: again = 0 } = usage;
  const rest = Math.max(0, all - (cached ?? 0) - again);
  return cached === undefined ? [0, again, 0, rest] : [cached, again, rest, 0];
}

export function describeUsage({ usage = {} }: Entry): string {
  const { prompt_tokens: all, context_size: size, cached_tokens: cached, reprocessed_tokens: again } = usage;
  if (all === undefined) return "";
  const prompt = size ? `${counted(all)} of ${counted(size, "token")}` : counted(all, "token");
  const parts = [
    prompt,
    cached !== undefined && `${counted(cached)} cached`,
    again && `${counted(again)} reprocessed`,
  ];
  return parts.filter(Boolean).join(", ");
}

interface BarProps {
  entry: Entry;
  /** The tokens that fill the chart's height. */
  top: number;
  chosen: boolean;
  numbered: boolean;
}

function Bar({ entry, top, chosen, numbered }: BarProps) {
  const marks = MARKS.filter(({ isOn }) => isOn(entry));
  const facts = [statusWords(entry), describeUsage(entry), ...marks.map(({ words }) => words)];
  const words = `Turn ${entry.turn}: ${facts.filter(Boolean).join(", ")}`;
  return (
    <a
      class={`turn-bar ${toneOf(entry)}`}
      href={linkToTurn(entry)}
      aria-current={chosen}
      aria-label={words}
      title={words}
    >
      {top > 0 && (
        <span class="stack">
          {splitPrompt(entry).map(
            (tokens, part) =>
              tokens > 0 && (
                <i key={part} data-part={PARTS[part]} style={{ height: `${(100 * tokens) / top}%` }} />
              ),
          )}
        </span>
      )}
      <small>{numbered || chosen ? entry.turn : "\u00a0"}</small>
      <Sign tone={toneOf(entry)} />
      {marks.map(({ icon }) => (
        <Icon key={icon} name={icon} />
      ))}
    </a>
  );
}

function Legend({ turns, children }: { turns: Entry[]; children: ComponentChildren }) {
  const parts = PARTS.filter((_, part) => turns.some((entry) => splitPrompt(entry)[part]));
  return (
    <p class="chart-legend flow minor">
      {parts.length === 0 && <span>The server gave no token counts.</span>}
      {parts.map((part) => (
        <span key={part}>
          <i data-part={part} /> {part}
        </span>
      ))}
      {MARKS.filter(({ isOn }) => turns.some(isOn)).map(({ icon, words }) => (
        <span key={icon}>
          <Icon name={icon} /> {words}
        </span>
      ))}
      {children}
    </p>
  );
}

interface Props {
  turns: Entry[];
  /** The turn that must be in sight. */
  around: Entry;
  isChosen?: boolean;
  /** The caption. */
  children: ComponentChildren;
}

export function TurnChart({ turns: all, around, isChosen = false, children }: Props) {
  const at = all.indexOf(around);
  const [from, to] = [Math.max(0, at - REACH), at + REACH];
  const turns = all.slice(from, to);
  const [before, after] = [all[from - 1], all[to]];
  const longest = all.reduce((most, { usage }) => Math.max(most, usage?.prompt_tokens ?? 0), 0);
  const context = turns.findLast(({ usage }) => usage?.context_size)?.usage?.context_size;
  const limit = context && context <= MOST_HEADROOM * longest ? context : undefined;
  const top = Math.max(longest, limit ?? 0);
  const every = Math.ceil(turns.length / MOST_NUMBERS);
  const bars = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const bar = bars.current?.children[turns.indexOf(around)];
    if (bar instanceof HTMLElement)
      bars.current?.scrollTo({ left: bar.offsetLeft - bars.current.clientWidth / 2 });
  }, [around]);
  return (
    <figure class="card turn-chart padded">
      <figcaption>{children}</figcaption>
      <div class="plot">
        {top > 0 && (
          <p class={limit ? "minor level limit" : "minor level"} style={{ "--level": (limit ?? top) / top }}>
            {limit
              ? `Context size: ${counted(limit, "token")}`
              : `Longest prompt: ${counted(top, "token")}${context ? `, in a context of ${counted(context)}` : ""}`}
          </p>
        )}
        <nav ref={bars} aria-label={`Turns of ${around.conversation}`}>
          {turns.map((entry, index) => (
            <Bar
              key={entry.case}
              entry={entry}
              top={top}
              chosen={isChosen && entry === around}
              numbered={index % every === 0}
            />
          ))}
        </nav>
      </div>
      <Legend turns={turns}>
        {before && <a href={linkToTurn(before)}>Not drawn: {counted(from, "earlier exchange")}</a>}
        {after && <a href={linkToTurn(after)}>Not drawn: {counted(all.length - to, "later exchange")}</a>}
      </Legend>
    </figure>
  );
}
