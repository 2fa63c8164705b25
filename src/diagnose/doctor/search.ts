// Cures one fault after the other, each with the least invasive change that breaks nothing else.
import { findContextFault } from "./context-size.js";
import {
  type Fault,
  findStandstill,
  forbidsBadOutput,
  givesExpected,
  listFaults,
  losesMore,
  NOTHING_RAN,
  toFault,
  wasJudged,
} from "./faults.js";
import type { Inquiry } from "./inquiry.js";
import { listRemedies, type RemedyContext } from "./remedies.js";
import { applyChanges, type SetUp, type SetUpChange } from "./set-up.js";
import type { Trial, Trials } from "./trials.js";

/** A change that leads into a fault with no cure is taken back, at most this many times. */
const MAX_RETREATS = 3;

/** How the subject fares with some changes. */
export interface Attempt {
  changes: readonly SetUpChange[];
  setUp: SetUp;
  /** Those of the required probes. */
  trials: Trial[];
  faults: Fault[];
}

const sameProbe =
  (id: string) =>
  ({ probe }: Pick<Trial, "probe">): boolean =>
    probe.data.id === id;

export class Search {
  /** The steps that were tried and did not help. */
  readonly inVain = new Set<string>();
  /** The servers on which a failing request passes, but which fail another. */
  readonly partlyBetter = new Set<string>();
  /** The faults that a change has removed. Some show only once another is gone. */
  readonly cured: Fault[] = [];

  constructor(
    readonly inquiry: Inquiry,
    readonly trials: Trials,
    readonly context: RemedyContext,
    readonly onStep: (text: string) => void,
  ) {}

  async attempt(changes: readonly SetUpChange[]): Promise<Attempt> {
    const setUp = applyChanges(this.inquiry.base, changes);
    const trials = await this.trials.runAll(setUp, (await this.inquiry.listProbes(setUp)).required);
    const faults = trials.flatMap((trial) => this.#faultsOf(trial, setUp));
    return { changes, setUp, trials, faults: faults.length > 0 ? faults : findStandstill(trials) };
  }

  async runGuards({ setUp }: Pick<Attempt, "setUp">): Promise<Trial[]> {
    return this.trials.runAll(setUp, (await this.inquiry.listProbes(setUp)).guards);
  }

  async listOccasionalFaults({ setUp }: Attempt): Promise<Fault[]> {
    const { occasional = [] } = await this.inquiry.listProbes(setUp);
    return (await this.trials.runAll(setUp, occasional)).flatMap(listFaults);
  }

  /** The fault again, with the part of its request that causes it where that can be found. */
  async explain(fault: Fault, setUp: SetUp): Promise<Fault> {
    const trial = await this.trials.run(setUp, fault.probe, true);
    return this.#faultsOf(trial, setUp).find(({ key }) => key === fault.key) ?? fault;
  }

  /** The attempt that leaves the fewest faults. */
  async findBest(start: Attempt): Promise<Attempt> {
    const banned = new Set<string>();
    let best = start;
    for (let retreats = 0; retreats <= MAX_RETREATS; retreats++) {
      const reached = await this.#cureInTurn(start, banned);
      if (countKinds(reached) < countKinds(best) || isStandstill(best)) best = reached;
      const hasNewFault = reached.faults.some(({ key }) => !start.faults.some((fault) => fault.key === key));
      const last = reached.changes.at(-1);
      if (!hasNewFault || !last) break;
      banned.add(last.step);
    }
    return this.#withoutNeedless(start, best);
  }

  #faultsOf(trial: Trial, setUp: SetUp): Fault[] {
    const tooSmall = findContextFault(trial, setUp, this.context.user);
    return [...listFaults(trial), ...(tooSmall ? [toFault(trial.probe, tooSmall)] : [])];
  }

  async #cureInTurn(start: Attempt, banned: ReadonlySet<string>): Promise<Attempt> {
    const incurable = new Set<string>();
    let current = start;
    for (;;) {
      const fault = current.faults.find(({ key }) => !incurable.has(key));
      if (!fault) return current;
      const explained = await this.explain(fault, current.setUp);
      const next = await this.#cure(explained, current, banned);
      if (next) this.cured.push(explained);
      else incurable.add(fault.key);
      current = next ?? current;
    }
  }

  async #cure(fault: Fault, current: Attempt, banned: ReadonlySet<string>): Promise<Attempt | undefined> {
    for await (const change of listRemedies(fault, current.setUp, this.context)) {
      if (banned.has(change.step) || current.changes.some(({ step }) => step === change.step)) continue;
      this.onStep(`Trying for ${this.inquiry.title}: ${change.step}`);
      const changes = [...current.changes, change];
      const next = (await this.#removes(fault, current, changes)) && (await this.attempt(changes));
      if (next && (await this.#keepsTheRest(current, next))) return next;
      if (next && change.server) this.partlyBetter.add(change.server.label);
      this.inVain.add(change.step);
    }
    return undefined;
  }

  /** Only the failing request is run, since most changes do not help. */
  async #removes(
    { probe: { data }, key }: Fault,
    current: Attempt,
    changes: SetUpChange[],
  ): Promise<boolean> {
    const setUp = applyChanges(this.inquiry.base, changes);
    const probe = (await this.inquiry.listProbes(setUp)).required.find((each) => each.data.id === data.id);
    if (!probe) return false;
    const [trial] = (await this.trials.runAll(setUp, [probe])) as [Trial];
    const before = current.trials.find(sameProbe(data.id));
    return this.#faultsOf(trial, setUp).every((fault) => fault.key !== key) && isNoWorse(trial, before);
  }

  /** What passed still passes. What failed has not merely gone unjudged. */
  async #keepsTheRest(before: Attempt, after: Attempt): Promise<boolean> {
    const holds = (earlier: Trial[], later: Trial[]): boolean =>
      earlier.filter(wasJudged).every((was) => {
        const now = later.find(sameProbe(was.probe.data.id));
        // Another template may not be able to write every case.
        if (!now) return before.setUp.template !== after.setUp.template;
        return was.result.status === "pass" ? stillPasses(now, was) : isNoWorse(now, was);
      });
    if (!holds(before.trials, after.trials)) return false;
    const passed = (await this.runGuards(before)).filter(({ result }) => result.status === "pass");
    return holds(passed, await this.runGuards(after));
  }

  /** A later change, such as another build, may have made an earlier one needless. */
  async #withoutNeedless(start: Attempt, reached: Attempt): Promise<Attempt> {
    let best = reached;
    for (const change of reached.changes.slice(0, -1)) {
      const others = best.changes.filter((other) => other !== change);
      if (await this.#bringsBack(start, best, others)) continue;
      const simpler = await this.attempt(others);
      if (simpler.faults.length <= best.faults.length && (await this.#keepsTheRest(best, simpler)))
        best = simpler;
    }
    return best;
  }

  /** A quick look at the first fault, which spares most runs of all probes. */
  async #bringsBack(start: Attempt, best: Attempt, changes: SetUpChange[]): Promise<boolean> {
    const cured = start.faults.find(({ key }) => !best.faults.some((fault) => fault.key === key));
    return cured !== undefined && !(await this.#removes(cured, start, changes));
  }
}

const countKinds = ({ faults }: Attempt): number => new Set(faults.map(({ key }) => key)).size;

const isStandstill = ({ faults }: Attempt): boolean => faults.some(({ key }) => key === NOTHING_RAN);

const stillPasses = (now: Trial, was: Trial): boolean => now.result.status === "pass" && !losesMore(now, was);

/** For a request that failed: it fails still, or it gives what was expected and loses nothing. */
function isNoWorse(now: Trial, was: Trial | undefined): boolean {
  if (forbidsBadOutput(now)) return true;
  if (!was || !wasJudged(now)) return false;
  return now.result.status === "fail" || (givesExpected(now, was) && !losesMore(now, was));
}
