// Why a turn lost the cache: its prompt beside what the server held, from the first place in which they differ.
import { useLayoutEffect, useRef } from "preact/hooks";
import { firstDifference } from "../../../assert/diff.js";
import type { LinkedTurn, LoadedTurn } from "../analysis/turns.js";
import { loadDetail } from "../data/source.js";
import { useLoaded } from "../data/use-loaded.js";
import { counted } from "../parts/status.js";
import { DiffTable } from "./diff-table.js";

/** Characters on each side of the first change. */
const [BEFORE, AFTER] = [200, 300];

interface Excerpts {
  path: string;
  held: string;
  now: string;
  /** Of the first change, where it is known. */
  offset?: number;
}

/** Both excerpts should end at the same words, or their ends would look like a second change. */
function endTogether(held: string, now: string): [string, string] {
  const ending = (text: string): string => text.slice(-40);
  const [inNow, inHeld] = [now.lastIndexOf(ending(held)), held.lastIndexOf(ending(now))];
  if (inNow >= 0) return [held, now.slice(0, inNow + ending(held).length)];
  return inHeld >= 0 ? [held.slice(0, inHeld + ending(now).length), now] : [held, now];
}

/** Undefined where a prompt is not known, or the second continues the first. */
async function comparePrompts(turn: LoadedTurn, parent?: LoadedTurn): Promise<Excerpts | undefined> {
  const [before, after] = await Promise.all([parent, turn].map((each) => each && loadDetail(each.entry)));
  if (before?.prompt === undefined || after?.prompt === undefined) return undefined;
  const whole = before.prompt + (parent?.result?.raw ?? "");
  if (after.prompt.startsWith(whole)) return undefined;
  const offset = firstDifference(whole, after.prompt);
  const around = (text: string): string => text.slice(Math.max(0, offset - BEFORE), offset + AFTER);
  const [held, now] = endTogether(around(whole), around(after.prompt));
  return { path: "prompt", held, now, offset };
}

/** Without the prompts, the finding still quotes the part of the request that changed. */
function quoteFinding({ result }: LoadedTurn): Excerpts | undefined {
  const [change] = result?.findings.find(({ rule }) => rule === "cache-lost")?.evidence.differences ?? [];
  return change && { path: change.path, held: String(change.expected), now: String(change.actual) };
}

export function PromptChange({ turn, parent }: LinkedTurn) {
  const { done, value } = useLoaded(turn.entry, () => comparePrompts(turn, parent));
  const excerpts = done ? (value ?? quoteFinding(turn)) : undefined;
  const section = useRef<HTMLElement>(null);
  // It loads after its turn has been brought into sight.
  useLayoutEffect(() => {
    section.current?.scrollIntoView({ block: "nearest" });
  }, [done]);
  if (!excerpts) return null;
  const { path, held, now, offset } = excerpts;
  return (
    <section ref={section} class="diff prompt-change" aria-label="Where the prompt changed">
      <p class="verdict">
        The cache is lost from the first change
        {offset !== undefined && `, at character ${counted(offset)} of the prompt`}.
      </p>
      <DiffTable
        heads={[`After turn ${(turn.entry.turn ?? 1) - 1}`, `In turn ${turn.entry.turn}`]}
        rows={[{ path, left: held, right: now, differs: true }]}
      />
    </section>
  );
}
