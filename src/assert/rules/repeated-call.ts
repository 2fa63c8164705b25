import { changeClient, defineFault, investigate } from "../../core/fault.js";
import { type Quote, quote } from "../../core/quote.js";
import { alphanumeric } from "../../util/text.js";
import { findLoopInReply, findLoopOverTurns, type Loop } from "../loops.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { howToSettle, narrowDown } from "./advice.js";
import { asWarning, type Blame, error, finishedReply } from "./verdict.js";

/** A model that stops by itself after fewer rounds than this may mean them, as with five throws of a die. */
const MOST_ROUNDS_MEANT = 20;
/** A tool with such a name is there to be called until something changes. */
const WAITS = /wait|sleep|poll|status|stdin|output/i;

type LoopParams = { tools: string[]; rounds: number };

const describeRound = (tools: string[]): string =>
  `the same ${tools.length === 1 ? "call" : "calls"} to ${[...new Set(tools)].join(", ")}`;

const inOneReply = defineFault(
  "in-one-reply",
  ({ tools, rounds }: LoopParams) => `The reply makes ${describeRound(tools)} ${rounds} times.`,
);
const overTurns = defineFault(
  "over-turns",
  ({ tools, rounds }: LoopParams) =>
    `The model has made ${describeRound(tools)} ${rounds} times in a row, and the results brought nothing new.`,
);

const toParams = ({ calls, rounds }: Loop): LoopParams => ({ tools: calls.map(({ name }) => name), rounds });
const showCall = ({ calls: [call] }: Loop): Quote => quote("tool_calls", call?.arguments ?? "");

const REPLAY_ONE_CALL = investigate(
  "replay-one-call",
  "The server's grammar may not let the turn end. conform promote makes a case of one call and the end of the turn: if a replay of it is refused, the grammar is at fault.",
);
const ONE_CALL_A_TURN = changeClient("no-parallel-calls", "parallel_tool_calls: false may stop it.");
const BREAK_LOOP = changeClient(
  "break-loop",
  "Have the client stop such a loop. Check that the model gets its earlier reasoning, and the sampling settings that its publisher gives.",
);

/** The output did not end by the model's choice, so nothing shows that the grammar would have let it. */
const neverEnded = ({ cut, attempt }: RuleContext): boolean =>
  cut !== undefined || attempt.aborted === true || attempt.rawUnfinished === true;

function blameReply(context: RuleContext): Blame {
  const { reading, observed } = context;
  const isWritten = reading && findLoopInReply(reading.reply.calls) !== undefined;
  if (!reading) return ["unknown", [ONE_CALL_A_TURN, ...howToSettle(context)]];
  if (!isWritten && reading.malformations.length === 0) return ["server", narrowDown(context)];
  if (!isWritten) return ["unknown", howToSettle(context)];
  const mayBeForced = neverEnded(context) && observed.author === "model";
  return mayBeForced ? ["unknown", [REPLAY_ONE_CALL, ONE_CALL_A_TURN]] : ["model", ONE_CALL_A_TURN];
}

function checkReply(context: RuleContext): Verdict | undefined {
  const { attempt, reading } = context;
  const loop = findLoopInReply(attempt.reply?.calls ?? reading?.reply.calls ?? []);
  if (!loop) return undefined;
  const blame = blameReply(context);
  const verdict = error(inOneReply(toParams(loop)), blame, showCall(loop));
  const mayBeMeant = blame[0] !== "server" && !neverEnded(context) && loop.rounds < MOST_ROUNDS_MEANT;
  return mayBeMeant ? asWarning(verdict) : verdict;
}

/** A model that never sees a result has good reason to ask again. */
function blameTurns({ attempt: { prompt }, history }: RuleContext): Blame {
  const result = history.findLast(({ role }) => role === "tool")?.text ?? "";
  if (prompt !== undefined && alphanumeric(prompt).includes(alphanumeric(result)))
    return ["model", BREAK_LOOP];
  return ["unknown", [investigate("check-prompt", "Check that the results reach the prompt."), BREAK_LOOP]];
}

function checkTurns(context: RuleContext): Verdict | undefined {
  const { subject, history } = context;
  const loop = findLoopOverTurns(subject.request, history, finishedReply(context)?.calls ?? []);
  if (!loop) return undefined;
  const verdict = { ...error(overTurns(toParams(loop)), blameTurns(context), showCall(loop)), recurs: true };
  return loop.calls.some(({ name }) => WAITS.test(name)) ? asWarning(verdict) : verdict;
}

export const repeatedCall: Rule = {
  id: "repeated-call",
  description:
    "The same call, or cycle of calls, comes again and again: in one reply, or over turns whose results bring nothing new. It is a warning where the model may mean it.",
  blames: "by the raw output and the prompt",
  spansTurns: true,
  // Users stop a reply that runs away.
  judgesAbandoned: true,
  check(context) {
    const verdict = checkReply(context) ?? checkTurns(context);
    if (!verdict) return [];
    // Only a loop whose results are missing from the prompt follows from a fault in that prompt.
    return [{ ...verdict, standsAlone: !verdict.recurs || verdict.layer === "model" }];
  },
};
