import { groupBy } from "../../../util/group-by.js";
import type { Entry } from "../../page/entry.js";
import { gravest, gravity, type Run } from "../data/run.js";
import { linkToTurn } from "../data/url-state.js";
import { counted } from "../parts/status.js";
import { Text, usePaged } from "../parts/text.js";
import { TurnChart } from "../result/turn-chart.js";

/** The conversations of several turns, those with the gravest fault first. */
export function Conversations({ run }: { run: Run }) {
  const exchanges = run.entries.filter(({ conversation }) => conversation !== undefined);
  const conversations = [...groupBy(exchanges, ({ conversation = "" }) => conversation).values()]
    .filter((turns) => turns.length > 1)
    .map((turns) => ({ turns, worst: gravest(turns) as Entry }))
    .sort((a, b) => gravity(a.worst) - gravity(b.worst));
  const [shown, more] = usePaged(conversations, 2);
  if (conversations.length === 0) return null;
  return (
    <section aria-label="Conversations">
      <h3>Conversations</h3>
      {shown.map(({ turns, worst }) => (
        <TurnChart key={worst.conversation} turns={turns} around={worst}>
          <a href={linkToTurn(worst)}>
            <Text prose text={turns[0]?.title || (worst.conversation ?? "")} />
          </a>{" "}
          <span class="muted">
            {counted(turns.length, "exchange")},{" "}
            <Text prose text={`from ${turns[0]?.case} to ${turns.at(-1)?.case}`} />
          </span>
        </TurnChart>
      ))}
      {more}
    </section>
  );
}
