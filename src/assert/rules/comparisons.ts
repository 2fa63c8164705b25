// Rules that hold a reply against another: the case's, the reference parser's, or another attempt's.

import { expectationOf } from "../../model/expectation.js";
import { isDescribedMatcher } from "../../model/matcher.js";
import { quote } from "../../model/quote.js";
import type { Reply } from "../../model/reply.js";
import { isPrefilled, lastMessage, messageText } from "../../model/request.js";
import type { Difference, Layer, Severity } from "../../model/result.js";
import { anyOf, escapeRegExp } from "../../model/text.js";
import { describe } from "../describe.js";
import { diffIndentation, diffReply, fieldOf } from "../diff.js";
import { expectationOfTrial } from "../fitting.js";
import { keepsThinkingInContent } from "../settled.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { howToSettle, MINIMIZE_AND_BISECT } from "./advice.js";
import { fault, finishedReply } from "./verdict.js";

function differing(
  severity: Severity,
  layer: Layer,
  lead: string,
  differences: Difference[],
  next?: string,
): Verdict[] {
  if (differences.length === 0) return [];
  return [
    { severity, layer, message: `${lead}: ${describe(differences)}.`, evidence: { differences }, next },
  ];
}

function blameExpectation(trial: Trial, differences: Difference[], reply: Reply): [Layer, string] {
  const { observed, attempt, reading, reference } = trial;
  const checkCase = "The reference parser does not read this in the output either. Check the case's expect.";
  if (trial.formatInDoubt) return ["unknown", howToSettle(trial)];
  if (observed.parser === "reference")
    return ["unknown", "The case and the reference parser disagree. Check the case's expect."];
  if (!reading)
    return [
      "unknown",
      observed.author === "script" ? "Name the case's format to get a second opinion." : howToSettle(trial),
    ];
  const fields = new Set(differences.map(fieldOf));
  const atIssue = (difference: Difference): boolean => fields.has(fieldOf(difference));
  const ofOutput = expectationOfTrial({ ...trial, attempt: { ...attempt, reply: reading.reply } });
  if (!diffReply(ofOutput ?? {}, reading.reply).some(atIssue)) return ["server", MINIMIZE_AND_BISECT];
  if (observed.author === "script") return ["unknown", checkCase];
  const faithful = !diffReply(reference ?? {}, reply).some(atIssue);
  return faithful
    ? ["model", "The model wrote something else than the case expects."]
    : ["unknown", MINIMIZE_AND_BISECT];
}

export const expectation: Rule = {
  id: "expectation",
  check(trial) {
    const { subject, observed } = trial;
    const reply = finishedReply(trial);
    const expected = expectationOfTrial(trial);
    if (!expected || !reply) return [];
    // A matcher in words has no first character that differs.
    const differences = diffReply(expected, reply).map((difference) =>
      subject.matching && isDescribedMatcher(difference.expected)
        ? { ...difference, offset: undefined }
        : difference,
    );
    // The text was written down for one output. A live model that words it otherwise has done no wrong.
    const reworded = observed.author === "model" && subject.output !== undefined;
    const isWording = (difference: Difference): boolean =>
      reworded && fieldOf(difference).endsWith("content");
    const errors = differences.filter((difference) => !isWording(difference));
    const [layer, next] = blameExpectation(trial, errors.length > 0 ? errors : differences, reply);
    return [
      ...differing("error", layer, "The reply is not what the case expects", errors, next),
      ...differing(
        "warning",
        layer,
        "The reply is worded otherwise than in the case",
        differences.filter(isWording),
      ),
      ...differing(
        "warning",
        "unknown",
        "The content's indentation is not as expected",
        subject.matching ? [] : diffIndentation(expected, reply),
      ),
    ];
  },
};

export const parseDiffers: Rule = {
  id: "parse-differs",
  check(trial) {
    const { observed, attempt, reading, reference } = trial;
    const reply = finishedReply(trial);
    if (!reply || !reference || observed.parser === "reference" || reading?.malformations.length) return [];
    // Where a case states a field, its author has the last word on it.
    const stated = observed.author === "script" ? (expectationOfTrial(trial) ?? {}) : {};
    const unmet = new Set(diffReply(stated, reply).map(fieldOf));
    const differences = diffReply({ ...reference, finish_reason: undefined }, reply).filter(
      (difference) => stated[fieldOf(difference)] === undefined || unmet.has(fieldOf(difference)),
    );
    const onlyReasoning = differences.every((difference) => fieldOf(difference) === "reasoning_content");
    const dropped = attempt.vanished?.length
      ? `The server drops ${attempt.vanished.join(" and ")} before it parses. `
      : "";
    const lead = "The reply is not what the model wrote";
    return differing(
      onlyReasoning ? "warning" : "error",
      "server",
      lead,
      differences,
      dropped + MINIMIZE_AND_BISECT,
    );
  },
};

export const streamDiffers: Rule = {
  id: "stream-differs",
  check(trial, trials) {
    const { raw, variant, failure } = trial.attempt;
    const { mode } = trial.attempt;
    const first = trials.find((other) => other.attempt.raw === raw && finishedReply(other));
    const [reply, firstReply] = [finishedReply(trial), first && finishedReply(first)];
    // Where the first cut streams well, a failure under another is the cut's doing.
    const uncut = trials.find(({ attempt }) => attempt.mode === "streamed");
    if (failure && variant && trial.observed.author === "script" && uncut && finishedReply(uncut))
      return [
        fault(
          "server",
          `The same output streams well, but fails when it is cut ${variant}.`,
          MINIMIZE_AND_BISECT,
          quote("error", failure.message),
        ),
      ];
    if (raw === undefined || !reply || !first || !firstReply || first === trial) return [];
    // With thinking left in the content, only a whole reply repeats the think tags that the prompt ends in.
    const { open = "", close = "" } = (keepsThinkingInContent(trial) && trial.format?.thinking) || {};
    // Nor does a stream repeat a prefill.
    const { request } = trial.subject;
    const prefill = new RegExp(
      `^${isPrefilled(request) ? escapeRegExp(messageText(lastMessage(request))) : ""}`,
    );
    const promptTags = new RegExp(`^(?:\\s*(?:${anyOf([open, close].filter(Boolean))}))+`);
    const bare = (each: Reply): Reply => ({
      ...each,
      content: each.content.replace(prefill, "").replace(promptTags, ""),
    });
    const differences = diffReply(expectationOf(bare(firstReply)), bare(reply));
    const onlyReasoning = differences.every((difference) => fieldOf(difference) === "reasoning_content");
    // Once a broken call has begun to stream, a server cannot take it back.
    const brokenOutput = trial.reading?.malformations.some(({ intentClear }) => !intentClear);
    const lead = `The same output gives another reply ${mode} than ${first.attempt.mode}`;
    return differing(onlyReasoning || brokenOutput ? "warning" : "error", "server", lead, differences);
  },
};
