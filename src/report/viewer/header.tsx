import { useMemo, useRef } from "preact/hooks";
import { groupBy } from "../../util/group-by.js";
import { useKeys } from "./data/keys.js";
import type { Run } from "./data/run.js";
import type { Feed } from "./data/source.js";
import { amend, isFiltered, link, navigate, OVERVIEW, urlState } from "./data/url-state.js";
import { IconButton } from "./parts/icon.js";
import { counted, Sign, TONES, type Tone, toneOf } from "./parts/status.js";

const KEYS = [
  ["j k", "Next and previous case"],
  ["l h", "Next and previous target"],
  ["1 2 3 4 5", "Span map, diff, layers, stream, conversation"],
  [". ,", "Next and previous event of a stream"],
  ["f", "Go to the fault in a stream"],
  ["w", "Show whitespace and look-alikes"],
  ["o", "Overview"],
  ["/", "Search"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

function StatusFilter({ run }: { run: Run }) {
  const groups = useMemo(() => groupBy(run.entries, toneOf), [run]);
  const countOf = (tone: Tone): number =>
    (groups.get(tone)?.length ?? 0) + (tone === "pass" ? countOf("warning") : 0);
  return (
    <fieldset class="statuses flow" aria-label="Filter by status">
      {TONES.filter(countOf).map((tone) => (
        <button
          key={tone}
          type="button"
          class={`badge ${tone}`}
          aria-pressed={urlState.status === tone}
          onClick={() => navigate({ status: urlState.status === tone ? undefined : tone })}
        >
          <Sign tone={tone} /> {counted(countOf(tone))} {tone === "warning" ? "warned" : tone}
        </button>
      ))}
    </fieldset>
  );
}

export function Header({ run, feed }: { run: Run; feed: Feed }) {
  const search = useRef<HTMLInputElement>(null);
  const help = useRef<HTMLDialogElement>(null);
  const dark = urlState.theme
    ? urlState.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const otherTheme = dark ? "Light theme" : "Dark theme";
  const switchTheme = (): void => navigate({ theme: dark ? "light" : "dark" });
  const showHelp = (): void => help.current?.showModal();
  useKeys({ "/": () => search.current?.select(), "?": showHelp, t: switchTheme });
  return (
    <header class="top flow">
      <h1>conform</h1>
      <button type="button" class="skip-link" onClick={() => document.querySelector("main")?.focus()}>
        Skip the list
      </button>
      <a
        class="home"
        href={link(OVERVIEW)}
        aria-current={urlState.case === undefined && !isFiltered() && "page"}
      >
        Overview
      </a>
      <StatusFilter run={run} />
      {feed !== "static" && (
        <span class={`minor feed ${feed}`} role="status">
          {feed === "following" ? "Live" : "conform view has stopped"}
        </span>
      )}
      <input
        ref={search}
        type="search"
        aria-label="Search"
        placeholder="Search cases, findings and reasons"
        value={urlState.q ?? ""}
        onInput={({ currentTarget }) => (urlState.q ? amend : navigate)({ q: currentTarget.value })}
        onKeyDown={({ key, currentTarget }) => (key === "Enter" || key === "Escape") && currentTarget.blur()}
      />
      <IconButton class="tool" icon="theme" label={otherTheme} shortcut="t" onClick={switchTheme} />
      <IconButton
        class="tool keys"
        icon="keyboard"
        label="Keyboard shortcuts"
        shortcut="?"
        onClick={showHelp}
      />
      <dialog class="card" ref={help} aria-label="Keyboard shortcuts">
        <form method="dialog">
          <h2>Keyboard shortcuts</h2>
          <dl class="terms">
            {KEYS.map(([keys = "", meaning]) => (
              <div key={keys}>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
          <button type="submit">Close</button>
        </form>
      </dialog>
    </header>
  );
}
