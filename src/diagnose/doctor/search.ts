// One subject's side of the search for a cure: how it fares with some changes, and what was tried for it.

import type { RoomVerdict } from "../../replay/room-to-work.js";
import { remember } from "../../util/remember.js";
import { findCondition, judgeContext } from "./context-size.js";
import {
  type Fault,
  findStandstill,
  forbidsBadOutput,
  givesExpected,
  listFaults,
  listLosses,
  losesMore,
  toFault,
  wasJudged,
} from "./faults.js";
import { nameChanges, runOnce } from "./judged-once.js";
import type { Question, TestRequest, TestRequests } from "./question.js";
import type { RemedyContext } from "./remedies.js";
import type { RequestRunner, TestedRequest } from "./request-runner.js";
import { applyChanges, type SetUp, type SetUpChange } from "./set-up.js";

/** How the subject fares with some changes. */
export interface TestedSetUp {
  changes: readonly SetUpChange[];
  setUp: SetUp;
  /** Those of the required requests. */
  tested: TestedRequest[];
  faults: Fault[];
  /** What could not be known of it, as the rest of the verdict's line. */
  condition?: string;
  /** The condition says that its context may be too small. */
  mayLackRoom: boolean;
}

const sameRequest =
  (id: string) =>
  ({ test }: Pick<TestedRequest, "test">): boolean =>
    test.data.id === id;

const faultsOf = (ran: TestedRequest, { fault: tooSmall }: RoomVerdict = {}): Fault[] => [
  ...listFaults(ran),
  ...(tooSmall ? [toFault(ran.test, tooSmall)] : []),
];

export class Search {
  /** The steps that were tried and did not help. */
  readonly inVain = new Set<string>();
  /** The steps whose trial could not run, as when its server did not start, each with the reason. */
  readonly unrun = new Map<string, string>();
  /** The steps that helped, each with the titles of the other subjects for which it broke something. */
  readonly harmsOthers = new Map<string, string[]>();
  /** The servers on which a failing request passes, but which fail another. */
  readonly partlyBetter = new Set<string>();
  /** The faults that a change has removed. Some show only once another is gone. */
  readonly cured: Fault[] = [];
  readonly #listed = new Map<string, Promise<TestRequests>>();

  constructor(
    readonly question: Question,
    readonly runner: RequestRunner,
    readonly context: RemedyContext,
  ) {}

  async attempt(changes: readonly SetUpChange[]): Promise<TestedSetUp> {
    const setUp = applyChanges(this.question.base, changes);
    const tested = await this.#run(changes, (await this.#listRequests(changes)).required);
    const rooms = await Promise.all(
      tested.map((ran) => judgeContext(this.question, ran, { setUp, changes })),
    );
    const faults = tested.flatMap((ran, at) => faultsOf(ran, rooms[at]));
    const ofContext = findCondition(rooms);
    const clauses = new Set([
      ...tested.flatMap(({ presumptions = [] }) => presumptions),
      ...(ofContext ? [ofContext] : []),
    ]);
    return {
      changes,
      setUp,
      tested,
      faults: faults.length > 0 ? faults : findStandstill(tested),
      condition: clauses.size > 0 ? `if ${[...clauses].join(", and if ")}` : undefined,
      mayLackRoom: ofContext !== undefined,
    };
  }

  #listRequests(changes: readonly SetUpChange[]): Promise<TestRequests> {
    const { base, listRequests } = this.question;
    return remember(this.#listed, nameChanges(changes), () => listRequests(applyChanges(base, changes)));
  }

  #run(changes: readonly SetUpChange[], requests: readonly TestRequest[]): Promise<TestedRequest[]> {
    return runOnce(this.runner, this.question.base, changes, requests);
  }

  async runGuards({ changes }: TestedSetUp): Promise<TestedRequest[]> {
    return this.#run(changes, (await this.#listRequests(changes)).guards);
  }

  async listOccasionalFaults({ changes }: TestedSetUp): Promise<Fault[]> {
    const { occasional = [] } = await this.#listRequests(changes);
    return (await this.#run(changes, occasional)).flatMap(listFaults);
  }

  /** The fault again, with the part of its request that causes it where that can be found. */
  async explain(fault: Fault, setUp: SetUp): Promise<Fault> {
    const ran = await this.runner.run(setUp, fault.test, true);
    return listFaults(ran).find(({ key }) => key === fault.key) ?? fault;
  }

  /** Why a trial says nothing about its change. A server that does not start cannot write the failing request either. */
  async findObstacle(
    { test }: Fault,
    changes: SetUpChange[],
    tested: TestedRequest[],
  ): Promise<string | undefined> {
    const { required } = await this.#listRequests(changes);
    const again = required.find(({ data }) => data.id === test.data.id) ?? required[0];
    const ran = tested.length > 0 || !again ? tested : await this.#run(changes, [again]);
    return ran.find(({ result }) => result.status === "error")?.result.reason;
  }

  /** Only the failing request is run, since most changes do not help. */
  async removes(
    { test: { data }, key }: Fault,
    current: TestedSetUp,
    changes: SetUpChange[],
  ): Promise<boolean> {
    const setUp = applyChanges(this.question.base, changes);
    const test = (await this.#listRequests(changes)).required.find((each) => each.data.id === data.id);
    if (!test) return false;
    const [ran] = (await this.#run(changes, [test])) as [TestedRequest];
    const before = current.tested.find(sameRequest(data.id));
    const faults = faultsOf(ran, await judgeContext(this.question, ran, { setUp, changes }));
    return faults.every((fault) => fault.key !== key) && isNoWorse(ran, before);
  }

  /** What passed still passes. What failed has not merely gone unjudged. With `keepsPrompts`, no prompt that was right has changed. */
  async keepsTheRest(before: TestedSetUp, after: TestedSetUp, keepsPrompts: boolean): Promise<boolean> {
    const holds = (earlier: TestedRequest[], later: TestedRequest[]): boolean =>
      earlier.filter(wasJudged).every((was) => {
        const now = later.find(sameRequest(was.test.data.id));
        // Another template may not be able to write every case.
        if (!now) return before.setUp.template !== after.setUp.template;
        if (keepsPrompts && changesRightPrompt(now, was)) return false;
        return was.result.status === "pass" ? stillPasses(now, was) : isNoWorse(now, was);
      });
    if (!holds(before.tested, after.tested)) return false;
    const passed = (await this.runGuards(before)).filter(({ result }) => result.status === "pass");
    return holds(passed, await this.runGuards(after));
  }
}

function changesRightPrompt({ result: now }: TestedRequest, { result: was }: TestedRequest): boolean {
  const wasRight = was.detail?.prompt !== undefined && listLosses(was).length === 0;
  return wasRight && now.detail?.prompt !== was.detail?.prompt;
}

const stillPasses = (now: TestedRequest, was: TestedRequest): boolean =>
  now.result.status === "pass" && !losesMore(now, was);

/** For a request that failed: it fails still, or it gives what was expected and loses nothing. */
function isNoWorse(now: TestedRequest, was: TestedRequest | undefined): boolean {
  if (forbidsBadOutput(now)) return true;
  if (!was || !wasJudged(now)) return false;
  return now.result.status === "fail" || (givesExpected(now, was) && !losesMore(now, was));
}
