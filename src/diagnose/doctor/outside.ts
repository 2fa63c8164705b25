// With only an address, an agent is checked by a few short requests, which the search treats like any others.
import { declaredTools } from "../../core/request.js";
import type { Target } from "../../replay/target.js";
import { Allowance } from "./outside/allowance.js";
import type { ContextGauge } from "./outside/context-gauge.js";
import { estimateSize, Room } from "./outside/room.js";
import { asChat, chooseShortRequests } from "./outside/short-requests.js";
import { OutsideTargets } from "./outside/targets.js";
import type { Question, TestRequest, TestRequests } from "./question.js";
import type { Servers } from "./servers.js";
import { isLive } from "./set-up.js";

async function listShortRequests(question: Question, gauge: ContextGauge): Promise<TestRequests> {
  const { required: own } = await question.listRequests(question.base);
  const first = own.find((test) => declaredTools(asChat(test)).length > 0) ?? own[0];
  if (!first) return { required: [], guards: [] };
  const { guest } = gauge;
  await guest.greet();

  const allowance = new Allowance();
  const targets = new OutsideTargets(guest, allowance, question.title);
  const room = new Room(first, gauge, allowance);
  const { schemas, smallest, turns, audited, calls, context } = chooseShortRequests(own, first);
  const triedBy =
    (target: Target) =>
    (test: TestRequest): TestRequest => ({
      ...test,
      outside: { target, allowance, fit: (api, request) => targets.fitToModel(api, request) },
    });
  const taken = triedBy(targets.taking);
  const measured = { ...context, room };
  // The server has to be started anew in any case. One small request shows what else to change at that start.
  const tooSmall = (await room.judgeByFacts())?.fault;
  if (tooSmall) {
    const refusesTools = guest.running.model.supportsTools === false;
    const fits = estimateSize(smallest).most < Number(tooSmall.params?.contextSize);
    return { required: [...(fits || refusesTools ? [taken(smallest)] : []), measured], guards: [] };
  }
  // The histories go by what the model was seen to do, and the context gets what is left of the allowance.
  const required = [
    taken(schemas),
    ...calls.map(triedBy(targets.asking)),
    ...turns.map(taken),
    triedBy(targets.auditing)(audited),
    measured,
  ];
  return { required, guards: [] };
}

/** Any other question stays as it is. */
export function askFromOutside(question: Question, servers: Servers): Question {
  const { kind, base } = question;
  const { running } = base.server;
  if (kind !== "agent" || !isLive(base) || !running) return question;
  let requests: Promise<TestRequests> | undefined;
  return {
    ...question,
    listRequests() {
      requests ??= listShortRequests(question, servers.gaugeFor(base.server, running));
      return requests;
    },
  };
}
