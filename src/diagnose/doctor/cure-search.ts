// Finds one set of changes for all subjects on a server. It cures one fault after the other, each with the
// least invasive change that breaks nothing for any of them. Nothing races, so two runs find the same cure.
import { mapAFewAtOnce } from "./at-once.js";
import { type Fault, NOTHING_RAN } from "./faults.js";
import { listRemedies } from "./remedies.js";
import type { Search, TestedSetUp } from "./search.js";
import type { SetUpChange } from "./set-up.js";

/** A change that leads into a fault with no cure is taken back, at most this many times. */
const MAX_RETREATS = 3;
/** A subject of which nothing runs is worse off than one with any number of faults. */
const STANDSTILL_WEIGHT = 1000;

/** How each subject fares with the same changes. */
export type Trial = ReadonlyMap<Search, TestedSetUp>;

/** A change, and the fault for which it was made. */
interface Step {
  change: SetUpChange;
  search: Search;
  fault: Fault;
  before: TestedSetUp;
}

interface Path {
  steps: readonly Step[];
  trial: Trial;
}

const changesOf = (steps: readonly Step[]): SetUpChange[] => steps.map(({ change }) => change);

const faultsOf = (trial: Trial, search: Search): Fault[] => trial.get(search)?.faults ?? [];

/** Those that `other` lacks. */
const faultsOnlyIn = (trial: Trial, other: Trial, search: Search): Fault[] =>
  faultsOf(trial, search).filter(({ key }) => !faultsOf(other, search).some((fault) => fault.key === key));

function weigh({ trial }: Path): number {
  const keys = [...trial.values()].flatMap(({ faults }) => [...new Set(faults.map(({ key }) => key))]);
  return keys.reduce((sum, key) => sum + (key === NOTHING_RAN ? STANDSTILL_WEIGHT : 1), 0);
}

export async function tryOnAll(searches: readonly Search[], changes: readonly SetUpChange[]): Promise<Trial> {
  const attempt = async (search: Search) => [search, await search.attempt(changes)] as const;
  return new Map(await mapAFewAtOnce(searches, attempt));
}

async function listHarmed(before: Trial, after: Trial, keepsPrompts = false): Promise<Search[]> {
  const harmed = await mapAFewAtOnce(after, async ([search, now]) =>
    (await search.keepsTheRest(before.get(search) ?? now, now, keepsPrompts)) ? [] : [search],
  );
  return harmed.flat();
}

/** Undefined if the change does not help, and the search then knows why. */
async function tryStep({ steps, trial }: Path, step: Step): Promise<Path | undefined> {
  const { change, search, fault, before } = step;
  const changes = changesOf([...steps, step]);
  const next = (await search.removes(fault, before, changes))
    ? await tryOnAll([...trial.keys()], changes)
    : undefined;
  const harmed = next ? await listHarmed(trial, next, change.keepsPrompts) : [];
  if (next && harmed.length === 0) return { steps: [...steps, step], trial: next };

  const tested = [...(next?.values() ?? [])].flatMap((attempt) => attempt.tested);
  const obstacle = await search.findObstacle(fault, changes, tested);
  if (obstacle !== undefined) search.unrun.set(change.step, obstacle);
  else if (next && !harmed.includes(search))
    search.harmsOthers.set(
      change.step,
      harmed.map(({ question }) => question.title),
    );
  else {
    search.inVain.add(change.step);
    if (next && change.server) search.partlyBetter.add(change.server.label);
  }
  return undefined;
}

async function cureFault(
  path: Path,
  { search, fault, before }: Omit<Step, "change">,
  banned: ReadonlySet<string>,
): Promise<Path | undefined> {
  const shownIn = before.tested.find(({ test }) => test === fault.test)?.result;
  for await (const change of listRemedies(fault, before.setUp, search.context, shownIn)) {
    if (banned.has(change.step) || before.changes.some(({ step }) => step === change.step)) continue;
    search.context.onStep(`Trying for ${search.question.title}: ${change.step}`, "trial");
    const next = await tryStep(path, { change, search, fault, before });
    if (next) return next;
  }
  return undefined;
}

async function cureInTurn(start: Trial, banned: ReadonlySet<string>): Promise<Path> {
  let path: Path = { steps: [], trial: start };
  for (const search of start.keys()) {
    const incurable = new Set<string>();
    for (;;) {
      const before = path.trial.get(search);
      const found = before?.faults.find(({ key }) => !incurable.has(key));
      if (!before || !found) break;
      const fault = await search.explain(found, before.setUp);
      const next = await cureFault(path, { search, fault, before }, banned);
      if (!next) {
        incurable.add(fault.key);
        continue;
      }
      search.cured.push(fault);
      for (const each of start.keys()) each.cured.push(...faultsOnlyIn(path.trial, next.trial, each));
      path = next;
    }
  }
  return path;
}

/** A later change, such as another build, may have made an earlier one needless. */
async function withoutNeedless(reached: Path): Promise<Path> {
  let best = reached;
  for (const step of reached.steps.slice(0, -1)) {
    const steps = best.steps.filter((other) => other !== step);
    // A look at the fault for which it was made spares most runs of all requests.
    if (!(await step.search.removes(step.fault, step.before, changesOf(steps)))) continue;
    const trial = await tryOnAll([...best.trial.keys()], changesOf(steps));
    const isAsGood = [...trial].every(
      ([each, { faults }]) => faults.length <= faultsOf(best.trial, each).length,
    );
    if (isAsGood && (await listHarmed(best.trial, trial)).length === 0) best = { steps, trial };
  }
  return best;
}

/** The trial that leaves the fewest faults. */
export async function findCure(start: Trial): Promise<Trial> {
  const banned = new Set<string>();
  let best: Path = { steps: [], trial: start };
  for (let retreats = 0; retreats <= MAX_RETREATS; retreats++) {
    const reached = await cureInTurn(start, banned);
    if (weigh(reached) < weigh(best)) best = reached;
    const withNewFault = [...start.keys()].filter(
      (each) => faultsOnlyIn(reached.trial, start, each).length > 0,
    );
    const suspect = reached.steps.findLast(({ search }) => withNewFault.includes(search));
    if (!suspect) break;
    banned.add(suspect.change.step);
  }
  return (await withoutNeedless(best)).trial;
}
