// What stands above the overview or a result.
import type { Run } from "./data/run.js";
import { type Feed, targetName } from "./data/source.js";
import { link, selecting, urlState } from "./data/url-state.js";
import { Text } from "./parts/text.js";

export function DemoNotice() {
  return (
    <aside class="above" aria-label="About this demo">
      <p class="card notice">
        <b>This is a demo.</b> It was recorded in front of a real llama-server, with a scripted model. In the
        last turn the model calls a tool without closing its thinking, and the server leaves the call in the
        reasoning, so the agent never runs it. To see your own agent like this, run{" "}
        <code>conform record -- llama-server -m model.gguf</code> and <code>conform view</code>.
      </p>
    </aside>
  );
}

/** For a link to a result that this report does not have. */
export function MissingNotice({ run, id, feed }: { run: Run; id: string; feed: Feed }) {
  const others = run.rows.get(id) ?? [];
  const lack = others.length > 0 ? `result of ${id} on ${urlState.on}` : `case ${id}`;
  return (
    <div class="above">
      <p class="card notice error" role="alert">
        This report has no <Text prose text={lack} keep={100} />
        {feed === "following" && " yet"}.{others.length > 0 && " It has that case on "}
        {others.map((entry, index) => (
          <span key={entry.target}>
            <a href={link(selecting(entry))}>{targetName(entry.target)}</a>
            {index < others.length - 1 ? ", " : "."}
          </span>
        ))}
      </p>
    </div>
  );
}
