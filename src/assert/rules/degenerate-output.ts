import { defineFault, investigate } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { clip } from "../../util/text.js";
import { isQuoted, readLastQuestion } from "../asked.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { asWarning, error } from "./verdict.js";

const LONGEST_FRAGMENT = 600;
const FEWEST_ROUNDS = 6;
/** In characters. A model that ends the turn by itself gets more room, since it may have meant it. */
const SHORTEST_RUN = { endless: 200, ended: 600 };
/** Some servers stop a model after about 30 equal tokens, and report an ordinary end. */
const SHORTEST_WHOLE_REPLY = 24;
const SHOWN = 40;

const ASKS_FOR_REPEATS = /\b(?:repeat\w*|times|copies|identical|over and over|forever)\b/i;
const ASKS_FOR_DATA =
  /\b(?:tables?|logs?|csv|json|data|matrix|arrays?|grid|board|rows|lines|zeros|digits|decimal|base64|hex|pad\w*|filler|art|draw|pattern|lyrics|chorus)\b/i;
const LOOKS_LIKE_DATA = /[\d|,\n]|^[A\s=_.#*─-]+$/;

interface Run {
  fragment: string;
  start: number;
  rounds: number;
}

/** The shortest fragment that is repeated up to the end of the text, over at least `shortest` characters. */
function findFinalRun(text: string, shortest: number): Run | undefined {
  for (let size = 1; size <= LONGEST_FRAGMENT && size * FEWEST_ROUNDS <= text.length; size++) {
    let start = text.length - size;
    while (start > 0 && text[start - 1] === text[start - 1 + size]) start--;
    const length = text.length - start;
    const rounds = Math.floor(length / size);
    if (length >= shortest && rounds >= FEWEST_ROUNDS)
      return { fragment: text.slice(start, start + size), start, rounds };
  }
  return undefined;
}

function isWanted(context: RuleContext, { fragment, rounds }: Run, endless: boolean): boolean {
  const question = readLastQuestion(context);
  // In any language, a request for repeats names the text and their number.
  const namesBoth = /\p{L}/u.test(fragment) && question.includes(fragment.trim()) && /\d\d/.test(question);
  if (namesBoth || ASKS_FOR_REPEATS.test(question)) return true;
  if (isQuoted(context, fragment.repeat(Math.ceil(rounds / 2)))) return true;
  return LOOKS_LIKE_DATA.test(fragment) && (!endless || ASKS_FOR_DATA.test(question));
}

const collapsed = defineFault(
  "fragment-repeated",
  ({ field, fragment, rounds }: { field: string; fragment: string; rounds: number }) =>
    `The output collapses: ${field} ends in ${JSON.stringify(fragment)}, ${rounds} times over.`,
);

const CHECK_SAMPLING = investigate(
  "check-sampling",
  "Use the sampling settings that the model's publisher gives, and check that the conversation fits the context.",
);
const CHECK_BACKEND = investigate(
  "check-backend",
  "One token without end points to the computation. Try without a quantised cache or flash attention, then with another build or another file of the model.",
);

function checkField(context: RuleContext, field: string, text: string, endless: boolean): Verdict[] {
  const whole = findFinalRun(text.trim(), SHORTEST_WHOLE_REPLY);
  const isOneToken = (run: Run): boolean => !/\s/.test(run.fragment) && run.start === 0;
  const run =
    whole && isOneToken(whole)
      ? whole
      : findFinalRun(endless ? text : text.trimEnd(), SHORTEST_RUN[endless ? "endless" : "ended"]);
  if (!run || isWanted(context, run, endless)) return [];
  const fault = collapsed({ field, fragment: clip(run.fragment, SHOWN), rounds: run.rounds });
  const advice = isOneToken(run) ? CHECK_BACKEND : CHECK_SAMPLING;
  const verdict = error(fault, ["unknown", advice], quote(field, text, run.start));
  return [endless ? verdict : asWarning(verdict)];
}

export const degenerateOutput: Rule = {
  id: "degenerate-output",
  description:
    "The output collapses into one repeated fragment that nobody asked for. It is a warning if the reply ended by itself.",
  blames: "unknown",
  // Users stop a reply that runs away.
  judgesAbandoned: true,
  modelsChoice: "likely",
  check(context) {
    const { reply, aborted, failure } = context.attempt;
    if (!reply || context.observed.author === "script") return [];
    const endless = reply.finishReason === "length" || aborted === true || failure !== undefined;
    const last = reply.calls.length - 1;
    // Arguments that came to their end are data.
    if (last >= 0)
      return endless
        ? checkField(context, `tool_calls[${last}]`, reply.calls[last]?.arguments ?? "", true)
        : [];
    return reply.reasoning && !reply.content.trim()
      ? checkField(context, "reasoning_content", reply.reasoning, endless)
      : checkField(context, "content", reply.content, endless);
  },
};
