// Cures one fault after the other, each with the least invasive change that breaks nothing else.
import { findCondition, judgeContext } from "./context-size.js";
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
import { describePresumptions } from "./outside/trial.js";
import type { Question } from "./question.js";
import { listRemedies, type RemedyContext } from "./remedies.js";
import type { RequestRunner, TestedRequest } from "./request-runner.js";
import { applyChanges, type SetUp, type SetUpChange } from "./set-up.js";

/** A change that leads into a fault with no cure is taken back, at most this many times. */
const MAX_RETREATS = 3;

/** How the subject fares with some changes. */
export interface TestedSetUp {
  changes: readonly SetUpChange[];
  setUp: SetUp;
  /** Those of the required requests. */
  tested: TestedRequest[];
  faults: Fault[];
  /** What could not be known of it, as the rest of the verdict's line. */
  condition?: string;
}

const sameRequest =
  (id: string) =>
  ({ test }: Pick<TestedRequest, "test">): boolean =>
    test.data.id === id;

export class Search {
  /** The steps that were tried and did not help. */
  readonly inVain = new Set<string>();
  /** The steps whose trial could not run, as when its server did not start, each with the reason. */
  readonly unrun = new Map<string, string>();
  /** The servers on which a failing request passes, but which fail another. */
  readonly partlyBetter = new Set<string>();
  /** The faults that a change has removed. Some show only once another is gone. */
  readonly cured: Fault[] = [];

  constructor(
    readonly question: Question,
    readonly runner: RequestRunner,
    readonly context: RemedyContext,
    readonly onStep: (text: string) => void,
  ) {}

  async attempt(changes: readonly SetUpChange[]): Promise<TestedSetUp> {
    const setUp = applyChanges(this.question.base, changes);
    const tested = await this.runner.runAll(setUp, (await this.question.listRequests(setUp)).required);
    const faults = (await Promise.all(tested.map((ran) => this.#faultsOf(ran, { setUp, changes })))).flat();
    const rooms = await Promise.all(
      tested.map((ran) => judgeContext(this.question, ran, { setUp, changes })),
    );
    const condition = findCondition(rooms) ?? describePresumptions(tested);
    return { changes, setUp, tested, faults: faults.length > 0 ? faults : findStandstill(tested), condition };
  }

  async runGuards({ setUp }: Pick<TestedSetUp, "setUp">): Promise<TestedRequest[]> {
    return this.runner.runAll(setUp, (await this.question.listRequests(setUp)).guards);
  }

  async listOccasionalFaults({ setUp }: TestedSetUp): Promise<Fault[]> {
    const { occasional = [] } = await this.question.listRequests(setUp);
    return (await this.runner.runAll(setUp, occasional)).flatMap(listFaults);
  }

  /** The fault again, with the part of its request that causes it where that can be found. */
  async explain(fault: Fault, setUp: SetUp): Promise<Fault> {
    const ran = await this.runner.run(setUp, fault.test, true);
    return listFaults(ran).find(({ key }) => key === fault.key) ?? fault;
  }

  /** The attempt that leaves the fewest faults. */
  async findBest(start: TestedSetUp): Promise<TestedSetUp> {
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

  async #faultsOf(ran: TestedRequest, changed: Pick<TestedSetUp, "setUp" | "changes">): Promise<Fault[]> {
    const { fault: tooSmall } = await judgeContext(this.question, ran, changed);
    return [...listFaults(ran), ...(tooSmall ? [toFault(ran.test, tooSmall)] : [])];
  }

  async #cureInTurn(start: TestedSetUp, banned: ReadonlySet<string>): Promise<TestedSetUp> {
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

  async #cure(
    fault: Fault,
    current: TestedSetUp,
    banned: ReadonlySet<string>,
  ): Promise<TestedSetUp | undefined> {
    for await (const change of listRemedies(fault, current.setUp, this.context)) {
      if (banned.has(change.step) || current.changes.some(({ step }) => step === change.step)) continue;
      this.onStep(`Trying for ${this.question.title}: ${change.step}`);
      const changes = [...current.changes, change];
      const next = (await this.#removes(fault, current, changes)) && (await this.attempt(changes));
      if (next && (await this.#keepsTheRest(current, next))) return next;
      const obstacle = await this.#findObstacle(fault, changes, next ? next.tested : []);
      if (obstacle !== undefined) this.unrun.set(change.step, obstacle);
      else this.inVain.add(change.step);
      if (next && change.server && obstacle === undefined) this.partlyBetter.add(change.server.label);
    }
    return undefined;
  }

  /** Why a trial says nothing about its change. A server that does not start cannot write the failing request either. */
  async #findObstacle(
    { test }: Fault,
    changes: SetUpChange[],
    tested: TestedRequest[],
  ): Promise<string | undefined> {
    const setUp = applyChanges(this.question.base, changes);
    const { required } = await this.question.listRequests(setUp);
    const again = required.find(({ data }) => data.id === test.data.id) ?? required[0];
    const ran = tested.length > 0 || !again ? tested : await this.runner.runAll(setUp, [again]);
    return ran.find(({ result }) => result.status === "error")?.result.reason;
  }

  /** Only the failing request is run, since most changes do not help. */
  async #removes(
    { test: { data }, key }: Fault,
    current: TestedSetUp,
    changes: SetUpChange[],
  ): Promise<boolean> {
    const setUp = applyChanges(this.question.base, changes);
    const test = (await this.question.listRequests(setUp)).required.find((each) => each.data.id === data.id);
    if (!test) return false;
    const [ran] = (await this.runner.runAll(setUp, [test])) as [TestedRequest];
    const before = current.tested.find(sameRequest(data.id));
    const faults = await this.#faultsOf(ran, { setUp, changes });
    return faults.every((fault) => fault.key !== key) && isNoWorse(ran, before);
  }

  /** What passed still passes. What failed has not merely gone unjudged. */
  async #keepsTheRest(before: TestedSetUp, after: TestedSetUp): Promise<boolean> {
    const holds = (earlier: TestedRequest[], later: TestedRequest[]): boolean =>
      earlier.filter(wasJudged).every((was) => {
        const now = later.find(sameRequest(was.test.data.id));
        // Another template may not be able to write every case.
        if (!now) return before.setUp.template !== after.setUp.template;
        return was.result.status === "pass" ? stillPasses(now, was) : isNoWorse(now, was);
      });
    if (!holds(before.tested, after.tested)) return false;
    const passed = (await this.runGuards(before)).filter(({ result }) => result.status === "pass");
    return holds(passed, await this.runGuards(after));
  }

  /** A later change, such as another build, may have made an earlier one needless. */
  async #withoutNeedless(start: TestedSetUp, reached: TestedSetUp): Promise<TestedSetUp> {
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

  /** A quick look at the first fault, which spares most runs of all requests. */
  async #bringsBack(start: TestedSetUp, best: TestedSetUp, changes: SetUpChange[]): Promise<boolean> {
    const cured = start.faults.find(({ key }) => !best.faults.some((fault) => fault.key === key));
    return cured !== undefined && !(await this.#removes(cured, start, changes));
  }
}

const countKinds = ({ faults }: TestedSetUp): number => new Set(faults.map(({ key }) => key)).size;

const isStandstill = ({ faults }: TestedSetUp): boolean => faults.some(({ key }) => key === NOTHING_RAN);

const stillPasses = (now: TestedRequest, was: TestedRequest): boolean =>
  now.result.status === "pass" && !losesMore(now, was);

/** For a request that failed: it fails still, or it gives what was expected and loses nothing. */
function isNoWorse(now: TestedRequest, was: TestedRequest | undefined): boolean {
  if (forbidsBadOutput(now)) return true;
  if (!was || !wasJudged(now)) return false;
  return now.result.status === "fail" || (givesExpected(now, was) && !losesMore(now, was));
}
