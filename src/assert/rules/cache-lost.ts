// A server can use its cache only up to the first place in which a prompt departs from the last prompt and reply.
import { callValue } from "../../core/expectation.js";
import { changeTemplate, defineFault, investigate } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Difference } from "../../core/result.js";
import { stringifyJson } from "../../util/json.js";
import { plural } from "../../util/text.js";
import { convertedLacksTurn } from "../audit/conversion.js";
import type { Change } from "../continuation.js";
import type { Previous } from "../conversations.js";
import { firstDifference } from "../diff.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { measureReprocessing, promptsToCompare } from "../usage.js";
import { type Blame, byClient, LOST_IN_CONVERSION, warning } from "./verdict.js";

const SHOWN_BEFORE = 30;
const SHOWN_AFTER = 120;
const IN_MESSAGE = 20;
/** A prompt ends in the start of the answer, which only the raw output could be compared with. */
const LONGEST_ANSWER_START = 64;

const KEEP_TOOLS = byClient("keep-tools", "Send the same tools in the same order in every turn.");
const RENDERED_OTHERWISE = "A turn is rendered otherwise than it was generated";

const CAUSES = {
  instructions: {
    lead: "The client changed the system prompt",
    blame: byClient(
      "keep-instructions",
      "Keep the system prompt fixed. Put what changes into the last message.",
    ),
  },
  "tool-order": { lead: "The client sent the tools in another order", blame: KEEP_TOOLS },
  tools: { lead: "The client changed the tools", blame: KEEP_TOOLS },
  history: {
    lead: "The client changed an earlier message",
    blame: byClient("keep-history", "Send earlier messages as they were sent before."),
  },
  reply: {
    lead: `${RENDERED_OTHERWISE}, since the client sent it back changed`,
    blame: byClient(
      "send-back-unchanged",
      "Send the content, the reasoning and the calls back as they came.",
    ),
  },
  misreading: {
    lead: `${RENDERED_OTHERWISE}, since the server misread it`,
    blame: ["server", investigate("mend-cause", "It goes away with the fault in that turn's reply.")],
  },
  conversion: { lead: RENDERED_OTHERWISE, blame: LOST_IN_CONVERSION },
  template: {
    lead: RENDERED_OTHERWISE,
    blame: ["template", changeTemplate("replace-template", "Another template may avoid it.")],
  },
  "template-history": {
    lead: "The template renders the same history otherwise than before",
    blame: [
      "template",
      changeTemplate(
        "replace-template",
        "If it drops earlier reasoning, it may have a switch that keeps it. Another template may avoid it.",
      ),
    ],
  },
} satisfies Record<string, { lead: string; blame: Blame }>;

type Cause = keyof typeof CAUSES;
type LossParams = { cause: Cause; was: string; now: string; tokens?: number; seconds?: number };

function describeCost({ tokens, seconds }: LossParams): string {
  if (!tokens) return "The prompt cache is lost from there on.";
  const time = seconds === undefined ? "" : ` and ${seconds.toFixed(1)} s`;
  return `The prompt cache is lost from there on, which cost ${plural(tokens, "token")}${time}.`;
}

const prefixChanged = defineFault(
  "prefix-changed",
  (params: LossParams) => {
    const [was, now] = [params.was, params.now].map((text) => JSON.stringify(text));
    return `${CAUSES[params.cause].lead}: ${was} became ${now}. ${describeCost(params)}`;
  },
  ["cause"],
);

interface Loss {
  cause: Cause;
  /** Where `before` and `after` stand: `prompt`, or a part of the request. */
  path: string;
  before: string;
  after: string;
}

const lossByClient = ({ part, path, before, after }: Change): Loss => ({
  cause: part,
  path: `request.${path}`,
  before,
  after,
});

function sentBackUnchanged({ sentBack, attempt: { reply } }: Previous, prompt: string): boolean {
  if (!reply) return true;
  const showsOtherId = sentBack.calls.some(
    ({ id }, index) => id !== null && id !== reply.calls[index]?.id && prompt.includes(id),
  );
  const sent = [sentBack.text.trim(), sentBack.reasoning.trim(), sentBack.calls.map(callValue)];
  const given = [reply.content.trim(), reply.reasoning.trim(), reply.calls.map(callValue)];
  return !showsOtherId && stringifyJson(sent) === stringifyJson(given);
}

/** For a difference that no change of the client's to an earlier message explains. */
function causeInRendering(context: RuleContext, previous: Previous, prompt: string, offset: number): Cause {
  const { misreading, sentBack, attempt } = previous;
  const inOutput = offset - (attempt.prompt?.length ?? 0);
  if (misreading !== undefined && inOutput >= misreading.from) return "misreading";
  if (inOutput >= 0 && !sentBackUnchanged(previous, prompt)) return "reply";
  if (convertedLacksTurn(context.attempt, sentBack)) return "conversion";
  return inOutput < -LONGEST_ANSWER_START ? "template-history" : "template";
}

function findLoss(context: RuleContext, previous: Previous): Loss | undefined {
  const { continuation, attempt } = previous;
  if (continuation === "replaced") return undefined;
  const change = continuation === "extended" ? undefined : continuation;
  const prompts = promptsToCompare(context);
  if (!prompts) return change && !change.mayNotBeRendered ? lossByClient(change) : undefined;

  const [held, now] = prompts;
  if (now.startsWith(held)) return undefined;
  const offset = firstDifference(held, now);
  const promptEnd = attempt.prompt?.length ?? 0;
  const inEarlierMessages = offset < promptEnd - LONGEST_ANSWER_START;
  if (change && (inEarlierMessages || (offset < promptEnd && !change.mayNotBeRendered)))
    return lossByClient(change);
  if (attempt.raw === undefined && !inEarlierMessages) return undefined;
  return {
    cause: causeInRendering(context, previous, now, offset),
    path: "prompt",
    before: held,
    after: now,
  };
}

/** Goes on to the ends of the words that it would cut, unless they are very long. */
function wordsAround(text: string, offset: number): string {
  const [start, end] = [Math.max(0, offset - IN_MESSAGE), offset + IN_MESSAGE];
  const wordBefore = /\p{L}*$/u.exec(text.slice(Math.max(0, start - IN_MESSAGE), start))?.[0] ?? "";
  const wordAfter = /^\p{L}*/u.exec(text.slice(end, end + IN_MESSAGE))?.[0] ?? "";
  return wordBefore + text.slice(start, end) + wordAfter;
}

function report({ cause, path, before, after }: Loss, context: RuleContext): Verdict {
  const offset = firstDifference(before, after);
  const around = (text: string, back: number, ahead: number): string =>
    text.slice(Math.max(0, offset - back), offset + ahead);
  const [was = "", now = ""] = [before, after].map((text) => wordsAround(text, offset));
  const difference: Difference = {
    path,
    expected: around(before, SHOWN_BEFORE, SHOWN_AFTER),
    actual: around(after, SHOWN_BEFORE, SHOWN_AFTER),
    offset: Math.min(offset, SHOWN_BEFORE),
  };
  const fault = prefixChanged({ cause, was, now, ...measureReprocessing(context) });
  return {
    ...warning(fault, CAUSES[cause].blame),
    caused_by: cause === "misreading" ? context.previous?.misreading?.cause : undefined,
    recurs: true,
    standsAlone: path !== "prompt" || cause === "misreading",
    evidence: { differences: [difference], quotes: [quote(path, after, offset)] },
  };
}

export const cacheLost: Rule = {
  id: "cache-lost",
  description:
    "A turn's prompt does not continue the prompt and the reply of the turn before, so the server processes them again. It is a warning.",
  blames: "client, template or server",
  ...ON_REQUEST,
  spansTurns: true,
  countsTokens: true,
  warningIsWorthCuring: true,
  check(context) {
    const loss = context.previous && findLoss(context, context.previous);
    if (!loss) return [];
    // Without the prompt, the server's count is the only proof that a change reached it.
    const costNothing = context.attempt.prompt === undefined && measureReprocessing(context)?.tokens === 0;
    return costNothing ? [] : [report(loss, context)];
  },
};
