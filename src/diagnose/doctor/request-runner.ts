// Runs a test request through a set-up, as the proxy and the server would. No request is sent twice to one set-up of a server.

import pLimit from "p-limit";
import { requestIn } from "../../apis/dialects.js";
import type { Levels } from "../../assert/findings.js";
import { Judge, unjudged } from "../../assert/judge.js";
import { subjectOfCase } from "../../cases/load.js";
import type { Change } from "../../core/adapters.js";
import type { Attempt, Observation } from "../../core/observation.js";
import type { Result } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import type { Program } from "../../engines/program.js";
import { RequestAdapter } from "../../recorder/adapters/adapt.js";
import { repairedReply } from "../../recorder/repair/decide.js";
import { withCulprits } from "../../replay/culprits/search.js";
import type { Condition, RoomVerdict } from "../../replay/room-to-work.js";
import { judgeObservation } from "../../replay/runner.js";
import type { Target } from "../../replay/target.js";
import { digestOf } from "../../util/digest.js";
import { ConformError } from "../../util/errors.js";
import { stringifyJson } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import { presumeAskedCall } from "./outside/asked-call.js";
import type { TestRequest } from "./question.js";
import { withRetries } from "./retried.js";
import type { Servers } from "./servers.js";
import { isLive, proxyGetsOutput, type SetUp, servedTemplate } from "./set-up.js";

/** Of a live server's allowance, the search for the part that it refuses gets no more than this. */
const HALVING_TOKENS = 8000;

export interface TestedRequest {
  test: TestRequest;
  result: Result;
  /** The server does not have the request's API. */
  lacksRoute?: boolean;
  /** The flags with which the server parsed it. */
  serverArgs?: readonly string[];
  /** What the adapters did to the request. */
  adapted: Change[];
  /** What could not be checked of it and must hold, each as a clause that can follow "if". */
  presumptions?: string[];
  /** For the request that stands for the room on a live server. */
  roomCondition?: Condition;
}

/** What the proxy of this set-up would send on. */
export function adaptRequest(
  { data, earlier = [], outside }: TestRequest,
  setUp: SetUp,
): ReturnType<RequestAdapter["adapt"]> {
  const adapter = new RequestAdapter(setUp);
  for (const { api, request, reply } of earlier) adapter.remember(api, request, reply);
  const { api = "chat", request } = data;
  return adapter.adapt(api, outside?.fit(api, request) ?? request);
}

function adapt(test: TestRequest, setUp: SetUp): { subject: Subject; changes: Change[] } {
  const { data, origin } = test;
  const asGiven = subjectOfCase(data, origin?.file ?? data.id);
  // Agents stream, so one stream beside the whole reply is enough.
  const onlyUpTo = origin ? undefined : "streamed";
  // A case's flags are in the set-up of a server that takes them. Any other skips a case that depends on them.
  const subject: Subject = {
    ...asGiven,
    serverArgs: setUp.server.abilities.takesCaseFlags || isLive(setUp) ? [] : asGiven.serverArgs,
    onlyUpTo,
  };
  const { request, changes } = adaptRequest(test, setUp);
  return { subject: { ...subject, ...requestIn(subject.api, request) }, changes };
}

function toRoomResult(test: TestRequest, setUp: SetUp, { fault, condition }: RoomVerdict): TestedRequest {
  const blank = unjudged(adapt(test, setUp).subject, setUp.server.label, "skip");
  const result: Result = { ...blank, status: fault ? "fail" : "pass", findings: fault ? [fault] : [] };
  return { test, result, adapted: [], roomCondition: condition };
}

export class RequestRunner {
  readonly #observations = new WeakMap<Target, Map<string, Promise<Observation>>>();
  /** A live server gets one request at a time, and those of one agent together, which its cache makes cheaper. */
  readonly #asGuest = pLimit(1);
  readonly #serverArgs = new Map<Program, Set<string>>();
  /** For requests that stand alone. A new judge sets aside the memory for a long recording. */
  readonly #usualJudge: Judge;

  constructor(
    readonly servers: Servers,
    readonly levels: Levels,
    readonly onResult: (result: Result) => Promise<void>,
  ) {
    this.#usualJudge = this.#createJudge([]);
  }

  async runAll(setUp: SetUp, requests: readonly TestRequest[]): Promise<TestedRequest[]> {
    if (requests.every(({ outside, room }) => outside ?? room))
      return this.#asGuest(() => this.#runInOrder(setUp, requests));
    const sent = requests.filter(({ recordedReply }) => !recordedReply);
    if (sent.length > 0)
      await (await this.servers.targetFor(setUp)).open?.(sent.map((test) => adapt(test, setUp).subject));
    return Promise.all(requests.map((test) => this.run(setUp, test)));
  }

  /** Each set of flags with which this server has parsed. */
  listServerArgs(server: Program): string[] {
    return [...(this.#serverArgs.get(server) ?? [])].filter(Boolean);
  }

  /** With `findsCause`, a refused request is halved until the part at fault is known. */
  run(setUp: SetUp, test: TestRequest, findsCause = false): Promise<TestedRequest> {
    const run = () => this.#run(setUp, test, { findsCause });
    return test.outside || test.room ? this.#asGuest(run) : run();
  }

  async #runInOrder(setUp: SetUp, requests: readonly TestRequest[]): Promise<TestedRequest[]> {
    const tested: TestedRequest[] = [];
    for (const test of requests) {
      const needsRemedies = tested.some(({ result }) => result.status !== "pass");
      // A long prompt can take minutes, which is in vain while the server refuses the agent's plainest request.
      const isInVain = tested[0]?.result.status === "fail" && !(await test.room?.judgeByFacts());
      if (!test.room || !isInVain) tested.push(await this.#run(setUp, test, { needsRemedies }));
    }
    return tested;
  }

  async #run(
    setUp: SetUp,
    test: TestRequest,
    { findsCause = false, needsRemedies = false },
  ): Promise<TestedRequest> {
    if (test.room) return toRoomResult(test, setUp, await test.room.judge(needsRemedies));
    const { previous, strictRules = [] } = test;
    const judge = previous || strictRules.length > 0 ? this.#createJudge(strictRules) : this.#usualJudge;
    if (previous) await this.#judge(setUp, previous, judge, { inConversation: true });
    const tested = await this.#judge(setUp, test, judge, {
      inConversation: previous !== undefined,
      findsCause,
    });
    await this.onResult(tested.result);
    return tested;
  }

  #createJudge(strictRules: readonly string[]): Judge {
    const raised = strictRules.map((rule) => [rule, "error"] as const);
    return new Judge(this.servers.formats, new Map([...this.levels, ...raised]));
  }

  async #judge(
    setUp: SetUp,
    test: TestRequest,
    judge: Judge,
    { inConversation = false, findsCause = false },
  ): Promise<TestedRequest> {
    const { subject, changes: adapted } = adapt(test, setUp);
    const { label } = setUp.server;
    try {
      const observe = async (retry: number): Promise<Observation> => {
        const served = await this.#observeOn(setUp, test, subject, { findsCause, retry });
        return setUp.repair ? this.#repair(test, subject, served, setUp) : served;
      };
      const asksAgain = isLive(setUp) && setUp.adapters.includes("retry-empty");
      const observation = await (asksAgain ? withRetries(observe) : observe(0));
      const isSkipped = "skipped" in observation;
      // The judge follows a conversation only through what it takes for recorded traffic.
      const judged = inConversation && !isSkipped ? { ...subject, recorded: observation } : subject;
      const { result } = judgeObservation(judged, label, observation, judge);
      if (isSkipped) return { test, result, adapted, lacksRoute: observation.lacksRoute };
      const { serverArgs = [] } = observation;
      remember(this.#serverArgs, setUp.server, () => new Set()).add(serverArgs.join(" "));
      const unproved = presumeAskedCall({ test, result, adapted });
      const presumptions = [test.presumes, observation.presumes, unproved].flatMap((clause) => clause ?? []);
      return { test, result, adapted, serverArgs, presumptions };
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      return { test, adapted, result: unjudged(subject, label, "error", error.message) };
    }
  }

  async #observeOn(
    setUp: SetUp,
    { outside, recordedReply }: TestRequest,
    subject: Subject,
    { findsCause = false, retry = 0 },
  ): Promise<Observation> {
    if (recordedReply) return recordedReply;
    if (!outside) return this.#observe(await this.servers.targetFor(setUp), subject, findsCause, retry);
    const { target, allowance } = outside;
    const plain = await this.#observe(target, subject, false, retry);
    return findsCause
      ? allowance.within(HALVING_TOKENS, () => this.#observe(target, subject, true, retry))
      : plain;
  }

  #observe(target: Target, subject: Subject, findsCause: boolean, retry: number): Promise<Observation> {
    const known = remember(this.#observations, target, () => new Map<string, Promise<Observation>>());
    const { id, native, request, output } = subject;
    const key = digestOf(stringifyJson([id, native ?? request, output, findsCause, retry]));
    return remember(known, key, () =>
      findsCause
        ? this.#observe(target, subject, false, retry).then((plain) => withCulprits(subject, target, plain))
        : target.observe(subject),
    );
  }

  #repair(
    { recordedReply }: TestRequest,
    subject: Subject,
    observation: Observation,
    setUp: SetUp,
  ): Observation {
    if ("skipped" in observation) return observation;
    const { format } = setUp;
    const { formats } = this.servers;
    const named = format === undefined ? undefined : formats.get(format);
    // The proxy goes by its server's template, of which a log knows nothing.
    const seen = recordedReply
      ? { ...observation, template: servedTemplate(setUp) ?? observation.template }
      : observation;
    const repair = (attempt: Attempt): Attempt => {
      const raw = proxyGetsOutput(setUp, subject.api, attempt.failure !== undefined)
        ? attempt.raw
        : undefined;
      const reply = repairedReply(subject, seen, { ...attempt, raw }, formats, named);
      if (!reply) return attempt;
      // A stream that the proxy has mended ends in good order.
      const breaches = attempt.failure ? undefined : attempt.breaches;
      return { ...attempt, reply, breaches, failure: undefined, steps: undefined };
    };
    return { ...observation, attempts: observation.attempts.map(repair) };
  }
}
