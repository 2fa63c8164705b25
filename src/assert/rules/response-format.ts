// A request's `response_format`, against the answer and against the request's own tools.
import { changeClient, defineFault, fixedFault } from "../../core/fault.js";
import { nestsTooDeep } from "../../core/nesting.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { isPrefilled, readToolChoice } from "../../core/request.js";
import { tryParseJson } from "../../util/json.js";
import { anyOf } from "../../util/text.js";
import { readAnswerFormat } from "../answer-format.js";
import { listSinceQuestion } from "../asked.js";
import { keepsThinkingInContent, looksForCalls } from "../comparable-fields.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { violation } from "../schemas.js";
import { narrowDown } from "./advice.js";
import { tryAdapter } from "./proxy-advice.js";
import { type Blame, error, finishedReply } from "./verdict.js";

const INTENT = String.raw`\b(?:I|we)(?: must| should| need to| have to| will|['’]ll)|\blet(?: me|['’]s)`;
/** Words with which a model takes a plan back, or only weighs it. */
const DOUBT =
  /\b(?:but|however|actually|wait|instead|already|if|whether|unless|no|not|never|without)\b|n['’]t\b|\?/i;

const NOT_JSON = fixedFault("not-json", "The answer is not JSON, although response_format asks for that.");
const schemaBroken = defineFault(
  "schema-broken",
  ({ problem }: { problem: string; keyword: string }) =>
    `The answer breaks the schema of response_format: ${problem}.`,
  ["keyword"],
);
const callsImpossible = defineFault("calls-impossible", ({ tool }: { tool?: string }) => {
  const due = tool === undefined ? "tool_choice demands a call" : `The model set out to call ${tool}`;
  return `${due}, but the answer is in the format. With tools and response_format together, the server allows no call.`;
});

export const TOOLS_BEFORE_FORMAT = [
  changeClient(
    "tools-before-format",
    "Send the tools without response_format until the calls are done, and then response_format without tools.",
  ),
  tryAdapter("tools-before-format"),
];

/** Undefined where thinking that was left in the content hides the answer. */
function readAnswer(context: RuleContext, { content }: Reply): string | undefined {
  const { open = "<think>", close = "</think>" } = context.format?.thinking ?? {};
  const holdsThinking = content.trimStart().startsWith(open) || content.includes(close);
  if (tryParseJson(content) !== undefined) return content;
  if (holdsThinking)
    return content.includes(close) ? content.slice(content.indexOf(close) + close.length) : undefined;
  return keepsThinkingInContent(context) ? undefined : content;
}

/** The tool that the reasoning ends by resolving to call. */
function findIntendedTool(context: RuleContext, { reasoning }: Reply): string | undefined {
  // A call in this turn shows that calls are possible.
  if (listSinceQuestion(context).some(({ calls }) => calls.length > 0)) return undefined;
  const names = anyOf(context.tools.map(({ name }) => name).filter(Boolean));
  const plan = new RegExp(
    `(?:${INTENT}) (?:first |now )?(?:call|use|invoke) (?:the )?\\W?(${names})\\b`,
    "gi",
  );
  const last = [...reasoning.matchAll(plan)].at(-1);
  if (!last) return undefined;
  const sentenceStart = reasoning.slice(0, last.index).search(/[^.\n]{0,200}$/);
  return DOUBT.test(reasoning.slice(sentenceStart)) ? undefined : last[1];
}

function checkCalls(context: RuleContext, reply: Reply, answer: string): Verdict[] {
  if (!looksForCalls(context) || context.reading?.reply.calls.length) return [];
  const blame: Blame = ["server", TOOLS_BEFORE_FORMAT];
  if (readToolChoice(context.subject.request).mode === "required")
    return [error(callsImpossible({}), blame, quote("content", answer))];
  const tool = context.observed.author === "model" ? findIntendedTool(context, reply) : undefined;
  if (tool === undefined) return [];
  return [error(callsImpossible({ tool }), blame, quote("reasoning_content", reply.reasoning))];
}

export const responseFormatIgnored: Rule = {
  id: "response-format-ignored",
  description:
    "The answer is not the JSON that `response_format` asks for, or that format kept the model from a call that was due.",
  blames: "server, or model if the schema is not strict",
  findsUnconstrainedOutput: true,
  check(context) {
    const { subject, observed, attempt, cut } = context;
    const format = readAnswerFormat(subject.request);
    const reply = finishedReply(context);
    if (!format || !reply || observed.parser !== "server" || isPrefilled(subject.request)) return [];
    const isAnswer = reply.finishReason === "stop" && reply.calls.length === 0 && !attempt.builtInCalls;
    if (!isAnswer || cut || attempt.declined || nestsTooDeep(reply.content)) return [];
    const answer = readAnswer(context, reply);
    if (!answer?.trim()) return [];

    const byServer: Blame = ["server", narrowDown(context)];
    if (tryParseJson(answer) === undefined) return [error(NOT_JSON, byServer, quote("content", answer))];
    const broken = format.schema && violation(format.schema, answer, "answer");
    if (!broken) return checkCalls(context, reply, answer);
    const byModel: Blame = ["model", changeClient("strict-format", "Set strict: true in the format.")];
    return [error(schemaBroken(broken), format.lenient ? byModel : byServer, quote("content", answer))];
  },
};
