// Rules that hold a reply against another: the case's, the reference parser's, or another attempt's.

import { toExpectation } from "../../core/expectation.js";
import { changeBuild, defineFault, type Fault, investigate } from "../../core/fault.js";
import { describeMatcher, matchersIn } from "../../core/matcher.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { isPrefilled, lastMessage, messageText } from "../../core/request.js";
import type { Difference, Severity } from "../../core/result.js";
import { isBroken } from "../../formats/parser.js";
import { anyOf, escapeRegExp } from "../../util/text.js";
import { keepsThinkingInContent } from "../comparable-fields.js";
import { type DifferenceParams, defineDifference, differenceParams } from "../describe.js";
import { diffIndentation, diffReply, fieldOf } from "../diff.js";
import { resolveExpectation } from "../fitting.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { compareRawOutput, howToSettle, narrowDown } from "./advice.js";
import { type Blame, BY_RAW_OUTPUT, error, finishedReply } from "./verdict.js";

const notAsExpected = defineDifference("not-as-expected", "The reply is not what the case expects");
const reworded = defineDifference("reworded", "The reply is worded otherwise than in the case");
const indentation = defineDifference("indentation", "The content's indentation is not as expected");
const notAsWritten = defineDifference("not-as-written", "The reply is not what the model wrote");
const differsByMode = defineFault(
  "differs-by-mode",
  ({ mode, firstMode, summary }: DifferenceParams & { mode: string; firstMode: string }) =>
    `The same output gives another reply ${mode} than ${firstMode}: ${summary}.`,
  ["changes", "trimmed"],
);
const failsByTokens = defineFault(
  "fails-by-tokens",
  ({ variant }: { variant: string }) => `The same output streams well, but fails when it is cut ${variant}.`,
);

function differing(
  severity: Severity,
  fault: (params: DifferenceParams) => Fault,
  differences: Difference[],
  blame: Blame,
): Verdict[] {
  if (differences.length === 0) return [];
  return [{ ...error(fault(differenceParams(differences)), blame), severity, evidence: { differences } }];
}

const onlyInReasoning = (differences: Difference[]): boolean =>
  differences.every((difference) => fieldOf(difference) === "reasoning_content");

const checkCase = (why: string): Blame => [
  "unknown",
  investigate("check-expect", `${why} Check the case's expect.`),
];

function blameExpectation(context: RuleContext, differences: Difference[], reply: Reply): Blame {
  const { observed, attempt, reading, reference } = context;
  if (context.formatInDoubt) return ["unknown", howToSettle(context)];
  if (observed.parser === "reference") return checkCase("The case and the reference parser disagree.");
  if (!reading && observed.author === "script")
    return ["unknown", investigate("declare-format", "Name the case's format to get a second opinion.")];
  if (!reading) return ["unknown", howToSettle(context)];
  const fields = new Set(differences.map(fieldOf));
  const atIssue = (difference: Difference): boolean => fields.has(fieldOf(difference));
  const ofOutput = resolveExpectation({ ...context, attempt: { ...attempt, reply: reading.reply } });
  if (!diffReply(ofOutput ?? {}, reading.reply).some(atIssue)) return ["server", narrowDown(context)];
  if (observed.author === "script")
    return checkCase("The reference parser does not read this in the output either.");
  const faithful = !diffReply(reference ?? {}, reply).some(atIssue);
  return faithful
    ? ["model", compareRawOutput("The model wrote something else than the case expects.")]
    : ["unknown", narrowDown(context)];
}

export const expectation: Rule = {
  id: "expectation",
  description: "The reply is not what the case's `expect` says.",
  blames: BY_RAW_OUTPUT,
  alwaysCounts: true,
  check(context) {
    const { subject, observed } = context;
    const reply = finishedReply(context);
    const expected = resolveExpectation(context);
    if (!expected || !reply) return [];
    const inWords = matchersIn(subject.matching).map(describeMatcher);
    // A matcher in words has no first character that differs.
    const differences = diffReply(expected, reply).map((difference) =>
      inWords.some((words) => words === difference.expected)
        ? { ...difference, offset: undefined, matcher: true }
        : difference,
    );
    // The text was written down for one output. A live model that words it otherwise has done no wrong.
    const mayReword = observed.author === "model" && subject.output !== undefined;
    const isWording = (difference: Difference): boolean =>
      mayReword && fieldOf(difference).endsWith("content");
    const errors = differences.filter((difference) => !isWording(difference));
    const blame = blameExpectation(context, errors.length > 0 ? errors : differences, reply);
    const misindented = subject.matching ? [] : diffIndentation(expected, reply);
    return [
      ...differing("error", notAsExpected, errors, blame),
      ...differing("warning", reworded, differences.filter(isWording), [blame[0], []]),
      ...differing("warning", indentation, misindented, ["unknown", []]),
    ];
  },
};

export const parseDiffers: Rule = {
  id: "parse-differs",
  description:
    "The reply is not what the reference parser reads in the raw output. It is a warning if only the reasoning differs.",
  blames: "server",
  findsMisreading: true,
  restsOnReading: true,
  check(context) {
    const { observed, attempt, reading, reference } = context;
    const reply = finishedReply(context);
    if (!reply || !reference || observed.parser === "reference" || reading?.malformations.length) return [];
    // Where a case states a field, its author has the last word on it.
    const stated = observed.author === "script" ? (resolveExpectation(context) ?? {}) : {};
    const unmet = new Set(diffReply(stated, reply).map(fieldOf));
    const differences = diffReply({ ...reference, finish_reason: undefined }, reply).filter(
      (difference) => stated[fieldOf(difference)] === undefined || unmet.has(fieldOf(difference)),
    );
    const { vanished = [] } = attempt;
    const text = `The server drops ${vanished.join(" and ")} before it parses.`;
    const dropped = vanished.length > 0 ? [changeBuild("preserve-tokens", text, { tokens: vanished })] : [];
    const blame: Blame = ["server", [...dropped, ...narrowDown(context)]];
    return differing(onlyInReasoning(differences) ? "warning" : "error", notAsWritten, differences, blame);
  },
};

/** A whole message of the Messages API has no way to hold half an object. */
const holdsHalfCall = ({ subject, attempt: { reply } }: RuleContext): boolean =>
  subject.api === "messages" && reply?.finishReason === "length" && reply.calls.length > 0;

/** Only a whole reply repeats a prefill, and with thinking left in the content, the think tags that the prompt ends in. */
function withoutPromptEnd(context: RuleContext, reply: Reply): Reply {
  const { request } = context.subject;
  const { open = "", close = "" } = (keepsThinkingInContent(context) && context.format?.thinking) || {};
  const prefill = isPrefilled(request) ? messageText(lastMessage(request)) : "";
  const promptEnd = new RegExp(
    `^(?:${escapeRegExp(prefill)})?(?:\\s*(?:${anyOf([open, close].filter(Boolean))}))*`,
  );
  return { ...reply, content: reply.content.replace(promptEnd, "") };
}

export const streamDiffers: Rule = {
  id: "stream-differs",
  description:
    "The same output gives different replies whole and streamed. It is a warning if only the reasoning differs, or if the output is broken.",
  blames: "server",
  check(context, contexts) {
    const { raw, mode, variant, failure } = context.attempt;
    if (holdsHalfCall(context)) return [];
    const first = contexts.find((other) => other.attempt.raw === raw && finishedReply(other));
    const [reply, firstReply] = [finishedReply(context), first && finishedReply(first)];
    // Where the first cut streams well, a failure under another is the cut's doing.
    const uncut = contexts.find(({ attempt }) => attempt.mode === "streamed");
    if (failure && variant && context.observed.author === "script" && uncut && finishedReply(uncut))
      return [
        error(failsByTokens({ variant }), ["server", narrowDown(context)], quote("error", failure.message)),
      ];
    if (raw === undefined || !reply || !first || !firstReply || first === context) return [];
    const expected = toExpectation(withoutPromptEnd(context, firstReply));
    const differences = diffReply(expected, withoutPromptEnd(context, reply));
    // Once a broken call has begun to stream, a server cannot take it back.
    const isMinor = onlyInReasoning(differences) || isBroken(context.reading);
    const fault = (params: DifferenceParams) =>
      differsByMode({ ...params, mode, firstMode: first.attempt.mode });
    return differing(isMinor ? "warning" : "error", fault, differences, ["server", []]);
  },
};
