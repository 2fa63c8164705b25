import { changeClient, defineFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { anyOf, clip } from "../../util/text.js";
import { readLastQuestion } from "../asked.js";
import { looksForCalls } from "../comparable-fields.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { howToSettle } from "./advice.js";
import { BY_RAW_OUTPUT, judgedReply, warning } from "./verdict.js";

const LONGEST_SENTENCE = 300;
const SHOWN = 120;

const INTENT = String.raw`\b(?:I['’]ll|I will|I['’]m going to|I am going to|I need to|let me|let['’]s)`;
const FILLER =
  "(?: (?:now|first|next|then|also|just|quickly|go ahead and|try to|try|start by|begin by|proceed to))*";
/** What a model cannot do by talking. The endings are those of "start by reading". */
const ACTION =
  "(?:check|search|look(?:ing)? (?:up|at|for|into|in|through|that|it|this)|tak(?:e|ing) a look|read|open|run|execut|list|fetch|retriev|quer[yi]|edit|writ|creat|updat|fix|apply|inspect|examin|explor|find|grep|verify|install|call|invok)(?:e|n?ing)?\\b";
const IN_CHINESE =
  "(?:让我|我来|我将|我先|我现在)[先来再]?(?:查看|检查|搜索|查询|读取|运行|执行|调用|创建|修改)";
/** The action waits for the user, or for another day. */
const PUT_OFF =
  /[?？]|\b(?:if|once|when|whenever|after|unless|as soon as|later|tomorrow|next time|in (?:the )?future|from now on|going forward|let me know|tell me|send me|give me|please|confirm|together|check back|(?:update|call) you)\b|如果|请/i;
const WANTS_NO_CALL =
  /\b(?:(?:do not|don['’]t|never|without) (?:\w+ )?(?:run|call|us|execut|chang|edit|do)|would you do|will you do|how would you|your plan|a plan)/i;

/** The last sentence, unless a question stands before it or it is an item of a plan. */
function findLastSentence(content: string): string | undefined {
  const end = content.trimEnd().slice(-2 * LONGEST_SENTENCE);
  const line = end.slice(end.lastIndexOf("\n") + 1);
  if (/^\s*(?:[-*>]|\d+[.)])\s/.test(line) || PUT_OFF.test(line)) return undefined;
  const sentence = line.split(/(?<=[.!])\s+|(?<=[。！])(?=.)/).at(-1) ?? "";
  // What follows a colon is the thing that was announced.
  return sentence.length > LONGEST_SENTENCE || /:\s+\S/.test(sentence) ? undefined : sentence;
}

function announces(sentence: string, { tools }: RuleContext): boolean {
  const usesTool = String.raw`(?:use|using) .{0,30}?(?:\btools?\b|\b(?:${anyOf(tools.map(({ name }) => name))})\b)`;
  return new RegExp(`${INTENT}${FILLER} (?:${ACTION}|${usesTool})|${IN_CHINESE}`, "i").test(sentence);
}

const announced = defineFault(
  "stopped-after-announcing",
  ({ sentence }: { sentence: string }) =>
    `The reply ends with ${JSON.stringify(sentence)}, and makes no call.`,
);

const DEMAND_CALL = changeClient(
  "demand-call",
  'Tell the agent to go on, or send tool_choice "required" where a call is due. If thinking is off, try it on.',
);

export const callAnnounced: Rule = {
  id: "call-announced",
  description: "The reply says that it will use a tool, and ends with no call. It is always a warning.",
  blames: BY_RAW_OUTPUT,
  check(context) {
    const { attempt, observed, reading } = context;
    const reply = judgedReply(context);
    if (reply?.finishReason !== "stop" || reply.calls.length > 0 || attempt.builtInCalls) return [];
    if (observed.author === "script" || !looksForCalls(context) || reading?.reply.calls.length) return [];
    const sentence = findLastSentence(reply.content);
    if (!sentence || !announces(sentence, context) || WANTS_NO_CALL.test(readLastQuestion(context)))
      return [];
    const fault = announced({ sentence: clip(sentence, SHOWN) });
    const shown = quote("content", reply.content, reply.content.lastIndexOf(sentence));
    const wroteNoMore = reading?.malformations.length === 0 && !context.cut;
    const settle = wroteNoMore ? [] : howToSettle(context);
    return [warning(fault, [wroteNoMore ? "model" : "unknown", [DEMAND_CALL, ...settle]], shown)];
  },
};
