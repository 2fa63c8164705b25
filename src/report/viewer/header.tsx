import { useMemo, useRef } from "preact/hooks";
import { groupBy } from "../../util/group-by.js";
import { useKeys } from "./data/keys.js";
import type { Run } from "./data/run.js";
import type { Feed } from "./data/source.js";
import { isFiltered, OVERVIEW, useNavigation } from "./data/url-state.js";
import { Icon } from "./parts/icon.js";
import { counted, Sign, TONES, toneOf } from "./parts/status.js";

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
  const { state, set } = useNavigation();
  const groups = useMemo(() => groupBy(run.entries, toneOf), [run]);
  return (
    <fieldset class="statuses" aria-label="Filter by status">
      {TONES.map((tone) => {
        const warned = tone === "pass" ? (groups.get("warning")?.length ?? 0) : 0;
        const count = (groups.get(tone)?.length ?? 0) + warned;
        const pressed = state.status === tone;
        return (
          count > 0 && (
            <button
              key={tone}
              type="button"
              class={`badge ${tone}`}
              aria-pressed={pressed}
              onClick={() => set({ status: pressed ? undefined : tone })}
            >
              <Sign tone={tone} /> {counted(count)} {tone === "warning" ? "warned" : tone}
            </button>
          )
        );
      })}
    </fieldset>
  );
}

export function Header({ run, feed }: { run: Run; feed: Feed }) {
  const { state, set, amend, link } = useNavigation();
  const search = useRef<HTMLInputElement>(null);
  const help = useRef<HTMLDialogElement>(null);
  const dark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const switchTheme = (): void => set({ theme: dark ? "light" : "dark" });
  const showHelp = (): void => help.current?.showModal();
  useKeys({ "/": () => search.current?.select(), "?": showHelp, t: switchTheme });
  return (
    <header class="top">
      <h1>conform</h1>
      <button type="button" class="skip-link" onClick={() => document.querySelector("main")?.focus()}>
        Skip the list
      </button>
      <a
        class="home"
        href={link(OVERVIEW)}
        aria-current={state.case === undefined && !isFiltered(state) && "page"}
      >
        Overview
      </a>
      <StatusFilter run={run} />
      {feed !== "static" && (
        <span class={`feed ${feed}`} role="status">
          {feed === "following" ? "Live" : "conform view has stopped"}
        </span>
      )}
      <input
        ref={search}
        type="search"
        aria-label="Search"
        placeholder="Search cases, findings and reasons"
        value={state.q ?? ""}
        onInput={({ currentTarget }) => (state.q ? amend : set)({ q: currentTarget.value })}
        onKeyDown={({ key, currentTarget }) => (key === "Enter" || key === "Escape") && currentTarget.blur()}
      />
      <button
        type="button"
        class="tool"
        aria-label={dark ? "Light theme" : "Dark theme"}
        title="Light or dark (t)"
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
      <button
        type="button"
        class="tool keys"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts (?)"
        onClick={showHelp}
      >
        <Icon name="keyboard" />
      </button>
      <dialog ref={help} aria-label="Keyboard shortcuts">
        <form method="dialog">
          <h2>Keyboard shortcuts</h2>
          <dl>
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
