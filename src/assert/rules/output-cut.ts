import { type Advice, changeClient, defineFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { readToolChoice } from "../../core/request.js";
import { anyOf } from "../../util/text.js";
import { markerPattern } from "../markers.js";
import type { OutputCut } from "../output-cut.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { adviceFor, RAISE_LIMIT } from "./advice.js";

const CONTEXT = 40;

const DROP_STOP_STRINGS = changeClient(
  "drop-stop-strings",
  "Send no stop string that a call can hold, or none at all beside tools.",
);

export const adviceOnCut = ({ by }: OutputCut): Advice => (by === "limit" ? RAISE_LIMIT : DROP_STOP_STRINGS);

type CutParams = { insideCall: boolean; byClient: boolean };

const place = (insideCall: boolean): string =>
  insideCall ? "inside a call" : "before the call that tool_choice demands";

const cutByLimit = defineFault(
  "token-limit",
  ({ limit, byClient, insideCall }: CutParams & { limit?: number }) => {
    const unnamed = byClient ? "A token limit" : "The server's token limit or context size";
    return `${limit === undefined ? unnamed : `The request's limit of ${limit} tokens`} ended the output ${place(insideCall)}.`;
  },
  ["insideCall"],
);

const cutByStopString = defineFault(
  "stop-string",
  ({ strings, byClient, insideCall }: CutParams & { strings: string[] }) => {
    const named = strings.map((text) => JSON.stringify(text)).join(" or ");
    return `The request's stop string ${named} ${byClient ? "ended" : "may have ended"} the output ${place(insideCall)}.`;
  },
  ["insideCall"],
);

/** A few sentences may lead up to a call, and so may all that fits a tiny limit. */
const LONGEST_PREAMBLE = 400;
const TINY_LIMIT = 64;

/** The reply is an answer in prose: neither thinking that was left in the content, nor a call that has begun. */
function isProse(context: RuleContext): boolean {
  const { cut, attempt, reading, formats, thinkingOpen } = context;
  const { content = "", reasoning = "" } = reading?.reply ?? attempt.reply ?? {};
  if (cut?.by !== "limit" || cut.insideCall || (cut.limit ?? Infinity) <= TINY_LIMIT) return false;
  if (content.length <= LONGEST_PREAMBLE || (thinkingOpen && !reasoning)) return false;
  const openers = formats.formats.flatMap(({ thinking }) => thinking?.open ?? []);
  const markup = new RegExp(`${markerPattern(formats.formats)}|${anyOf(openers)}|^\\s*[[{<]`);
  return !markup.test(content);
}

/** The output ended before a call that `tool_choice` demands, and might have gone on to one. */
export function cutBeforeRequiredCall(context: RuleContext): boolean {
  const { cut, subject, attempt, reading } = context;
  return (
    cut !== undefined &&
    readToolChoice(subject.request).mode === "required" &&
    attempt.reply?.calls.length === 0 &&
    !attempt.builtInCalls &&
    !reading?.reply.calls.length &&
    !isProse(context)
  );
}

export const outputCut: Rule = {
  id: "output-cut",
  description:
    "A token limit or a stop string ended the output inside a call, or before a call that `tool_choice` demands. It is a warning for a limit, since the reply reports that.",
  blames: "client, or unknown if the request may not have caused it",
  warningIsWorthCuring: true,
  check(context) {
    const { cut, attempt } = context;
    if (!cut || !(cut.insideCall || cutBeforeRequiredCall(context))) return [];
    const { by, limit, strings = [], byClient, insideCall, malformation } = cut;
    const fault =
      by === "limit"
        ? cutByLimit({ limit, byClient, insideCall })
        : cutByStopString({ strings, byClient, insideCall });
    // The reply tells a client of a token limit, and hides a stop string from it.
    const breaksAgent = by === "stop" && !malformation?.intentClear;
    const isServersLimit = by === "limit" && !byClient && context.observed.engine.hasLowTokenLimit;
    const { raw } = attempt;
    const quotes = raw === undefined ? [] : [quote("raw", raw, Math.max(0, raw.length - CONTEXT))];
    return [
      {
        severity: breaksAgent ? "error" : "warning",
        layer: byClient ? "client" : "unknown",
        fault,
        evidence: { offset: malformation?.offset ?? raw?.length, quotes },
        advice: isServersLimit ? adviceFor(context, "raise-server-limit") : [adviceOnCut(cut)],
      },
    ];
  },
};
