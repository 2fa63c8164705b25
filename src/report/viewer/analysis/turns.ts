// Joins the exchanges of a conversation: each to the one that it continues, and each call to its result.
import type { AssistantMessage } from "../../../core/reply.js";
import type { Entry, Heard, PageResult } from "../../page/entry.js";

export type Call = NonNullable<AssistantMessage["tool_calls"]>[number];

export interface LoadedTurn {
  entry: Entry;
  result?: PageResult;
}

/** The calls that the client got, and so answered. */
export const callsOf = ({ result }: LoadedTurn): Call[] =>
  result?.repairedCalls ?? result?.reply?.tool_calls ?? [];

const resultsIn = ({ result }: LoadedTurn): Heard[] =>
  result?.heard?.filter(({ answers }) => answers !== undefined) ?? [];

/** A retry or a branch has the same turn number, so the turn before need not be the exchange before. */
export function findParent(turn: LoadedTurn, turns: LoadedTurn[]): LoadedTurn | undefined {
  const candidates = turns
    .slice(0, turns.indexOf(turn))
    .filter(({ entry }) => entry.turn === (turn.entry.turn ?? 0) - 1);
  const ids = resultsIn(turn).map(({ answers }) => answers);
  const isAnswered = (each: LoadedTurn): boolean => callsOf(each).some(({ id }) => id && ids.includes(id));
  return (
    candidates.findLast(isAnswered) ?? candidates.findLast(({ result }) => result?.reply) ?? candidates.at(-1)
  );
}

export interface LinkedTurn {
  turn: LoadedTurn;
  parent?: LoadedTurn;
  /** The first turn that continues it. Its results stand beside this turn's calls. */
  next?: LoadedTurn;
  /** Its messages, but for the results that stand beside their calls. */
  heard: Heard[];
}

/** The turns in `shown`. One that was sent again keeps its own results, which may be others. */
export function linkTurns(turns: LoadedTurn[], shown: Entry[]): LinkedTurn[] {
  const parents = new Map(turns.map((turn) => [turn, findParent(turn, turns)]));
  const findNext = (turn: LoadedTurn) => turns.find((each) => parents.get(each) === turn);
  return turns
    .filter(({ entry }) => shown.includes(entry))
    .map((turn) => {
      const parent = parents.get(turn);
      const isPaired = parent && shown.includes(parent.entry) && findNext(parent) === turn;
      const above = isPaired ? pairResults(callsOf(parent), turn) : [];
      const heard = turn.result?.heard?.filter((each) => !above.includes(each)) ?? [];
      return { turn, parent, next: findNext(turn), heard };
    });
}

/** Calls that share an id take its results in order. So do the calls whose ids the client has replaced. */
export function pairResults(calls: Call[], next: LoadedTurn): (Heard | undefined)[] {
  const unused = resultsIn(next);
  const byId = calls.map(({ id }) => {
    const at = unused.findIndex(({ answers }) => answers === (id ?? ""));
    return at < 0 ? undefined : unused.splice(at, 1)[0];
  });
  const fitsInOrder = unused.length === byId.filter((result) => !result).length;
  return byId.map((result) => result ?? (fitsInOrder ? unused.shift() : undefined));
}
