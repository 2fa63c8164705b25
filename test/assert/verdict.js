import { Judge } from "../../src/assert/judge.ts";
import { subjectOfCase } from "../../src/cases/load.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { OVEN, TRAIN, toolsNamed } from "../corpus/tools.js";
import { brief } from "../support/cli.js";

export const replyCalling = ({ name, arguments: args }) => ({
  calls: [{ id: "a", name, arguments: JSON.stringify(args) }],
  finishReason: "tool_calls",
});

/** Judges replies as a model's traffic, or with `output` as a scripted case. */
export function judged(attempts, { request, observed, recorded, levels = {}, ...fields } = {}) {
  const asked = {
    messages: [{ role: "user", content: "Go." }],
    tools: toolsNamed([TRAIN.name, OVEN.name]),
    ...request,
  };
  const subject = subjectOfCase({ version: 1, request: asked, ...fields }, "case.yaml");
  const filled = [attempts]
    .flat()
    .map(
      (
        {
          raw = fields.output,
          failure,
          aborted,
          prompt,
          completionTokens,
          stopString,
          endedByModel,
          rawUnfinished,
          ...reply
        },
        index,
      ) => ({
        mode: index === 0 ? "whole" : "streamed",
        ...{ raw, failure, aborted, prompt, completionTokens, stopString, endedByModel, rawUnfinished },
        reply: failure ? null : { content: "", reasoning: "", calls: [], finishReason: "stop", ...reply },
      }),
    );
  const observation = {
    author: fields.output ? "script" : "model",
    parser: "server",
    attempts: filled,
    ...observed,
  };
  if (recorded) subject.recorded = observation;
  return new Judge(builtinFormats, new Map(Object.entries(levels))).judge(subject, "t", observation);
}

/** The status and the first faults, or with `all` their consequences too. */
export function verdict(attempts, { all, ...fields } = {}) {
  const { status, findings } = judged(attempts, fields);
  return [status, ...brief({ findings: findings.filter(({ caused_by }) => all || !caused_by) })];
}
