import { hasVerdict } from "../../../core/result.js";
import type { Entry, Fault } from "../../page/entry.js";
import { faultKey, kindOfProblem, problemKey } from "./problem-key.js";
import { faultsOf, type Run } from "./run.js";

/** All findings of one fault, with what follows from them. */
export interface Problem {
  key: string;
  /** The first of them. */
  fault: Fault;
  first: Entry;
  rules: Set<string>;
  messages: Set<string>;
  entries: Set<Entry>;
  /** Results that only suffer from an earlier exchange's fault. */
  consequences: Set<Entry>;
}

/** With fewer words in common, an example says more. */
const FEWEST_SHARED_WORDS = 3;

export function groupProblems(run: Run, entries: Entry[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const entry of entries)
    for (const own of faultsOf(entry)) {
      const [first, fault] = run.findCause(entry, own);
      const key = problemKey(fault);
      const problem = problems.get(key) ?? {
        key,
        fault,
        first,
        rules: new Set(),
        messages: new Set(),
        entries: new Set(),
        consequences: new Set(),
      };
      problems.set(key, problem);
      problem.rules.add(fault.rule);
      problem.messages.add(fault.message);
      problem.entries.add(entry);
      if (own.rule !== fault.rule) problem.consequences.add(entry);
    }
  return [...problems.values()].sort((a, b) => b.entries.size - a.entries.size);
}

const KIND_WORDS = { error: "as an error", warning: "as a warning", known: "as known to fail" };

/** How often one column has a fault. `all` are the problems of the whole run, so that no filter hides an old fault. */
export function countOnTarget(
  run: Run,
  all: Problem[],
  { key, fault }: Problem,
  target: string,
  name: string,
): string {
  const countIn = ({ entries }: Problem): number =>
    [...entries].filter((entry) => entry.target === target).length;
  const alike = all.filter((other) => faultKey(other.fault) === faultKey(fault));
  const own = alike.find((other) => other.key === key);
  if (own && countIn(own) > 0) return `${countIn(own)} on ${name}`;
  const other = alike.find(countIn);
  if (other) return `${countIn(other)} on ${name} ${KIND_WORDS[kindOfProblem(other.fault)]}`;
  const cases = new Set([...(own?.entries ?? [])].map((entry) => entry.case));
  const unchecked = [...cases].filter((id) => !hasVerdict(run.entry(id, target)?.status)).length;
  if (unchecked === cases.size) return `not checked on ${name}`;
  return `0 on ${name}${unchecked > 0 ? ` (${unchecked} not checked)` : ""}`;
}

const wordsOf = (message: string): string[] => message.split(" ");

/** What all the messages say. "…" stands for the words in which they differ. */
export function sharedWording(messages: Iterable<string>): string {
  const [first = "", ...others] = messages;
  let shared = new Set(wordsOf(first));
  for (const other of others) shared = new Set(wordsOf(other).filter((word) => shared.has(word)));
  if (others.length > 0 && shared.size < FEWEST_SHARED_WORDS) return `For example: ${first}`;
  return wordsOf(first)
    .map((word) => (shared.has(word) ? word : "…"))
    .join(" ")
    .replace(/…(?: …)+/g, "…");
}
