// The prompt audit: what the request holds, against the server's own rendering of it.
import { DIALECTS } from "../../apis/dialects.js";
import { changeClient, defineFault, fixedFault, tryOtherBuild } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import { quote } from "../../core/quote.js";
import { declaredTools, type Tool } from "../../core/request.js";
import { asArray, asObject } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { listSinceQuestion } from "../asked.js";
import { conversionLosses, convertedLacksReasoning, convertedLacksTurn } from "../audit/conversion.js";
import { BY_COUNTING, listCountedLosses } from "../audit/counted.js";
import type { Gap } from "../audit/gap.js";
import { misplacedInHarmony } from "../audit/harmony.js";
import { listPromptGaps } from "../audit/prompt-gaps.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { adviceFor } from "./advice.js";
import { renameIfKeyword, tryAdapter } from "./proxy-advice.js";
import { asWarning, type Blame, byClient, error, LOST_IN_CONVERSION, warning } from "./verdict.js";

/** Agents that have such tools do not speak the chat API. */
const TOOLS_LOST: Blame = [
  "server",
  [
    changeClient(
      "flatten-tools",
      "The model never learns of these tools, whatever the template. Send them as plain functions, or compare builds.",
    ),
    tryAdapter("flatten-tools"),
  ],
];

const lostInConversion = defineFault(
  "lost-in-conversion",
  ({ server, what, knownOf }: { loss: string; server: string; what: string; knownOf?: string }) =>
    `${knownOf ? `As of ${knownOf}, ` : ""}${server} ${what}.`,
  ["loss"],
);

/** A template is not to blame for a tool that the server never gave it. */
function toolsForTemplate({ subject, observed, attempt, tools }: RuleContext): Tool[] {
  const { api, request, native } = subject;
  // A server may leave out tools that must not be called.
  if (request.tool_choice === "none") return [];
  const converted = native && (attempt.converted ?? observed.engine.conversion?.toChat(api, native));
  return converted ? declaredTools(converted) : tools;
}

function lossVerdicts(context: RuleContext): Verdict[] {
  const { title: server, conversion } = context.observed.engine;
  const wasSeen = context.attempt.converted !== undefined;
  const knownOf = wasSeen ? undefined : conversion?.knownOf;
  const blame: Blame = wasSeen ? LOST_IN_CONVERSION : ["server", adviceFor(context, "show-conversion")];
  return conversionLosses(context).map(({ code, what, at, losesTools }) => {
    const fault = lostInConversion({ loss: code, server, what, knownOf });
    return losesTools ? error(fault, TOOLS_LOST, at) : warning(fault, blame, at);
  });
}

function blameGap(context: RuleContext, gap: Gap): Blame {
  const { subject, history, attempt } = context;
  const { request } = subject;
  if (request.functions !== undefined && request.tools === undefined)
    return byClient("send-tools", "The server does not read the legacy functions. Send tools.");
  if (gap.doubt) return ["unknown", gap.doubt];
  const turn = history.find(({ path }) => gap.in === `request.${path}`);
  if (turn && convertedLacksTurn(attempt, { ...turn, reasoning: "" })) return LOST_IN_CONVERSION;
  const isMergeable = turn?.role === "developer" || (turn?.role === "system" && turn !== history[0]);
  const adapter = isMergeable ? [tryAdapter("merge-system")] : [];
  return ["template", [...adviceFor(context, "replace-template"), ...adapter, ...renameIfKeyword(gap.fault)]];
}

export const promptMismatch: Rule = {
  id: "prompt-mismatch",
  description: "The prompt that the server rendered lacks or changes something that the request holds.",
  blames: "template, client or server",
  ...ON_REQUEST,
  findsPromptLoss: true,
  check(context) {
    const { attempt, history, subject, format } = context;
    const { prompt } = attempt;
    if (prompt === undefined) return listCountedLosses(context);
    const tools = toolsForTemplate(context);
    const misplaced =
      format?.id === "harmony" ? misplacedInHarmony(subject.request, history, tools, prompt) : [];
    const gaps = listPromptGaps(tools, history, prompt, misplaced);
    const verdicts = gaps.map((gap) => {
      const verdict = error(gap.fault, blameGap(context, gap), quote(gap.in, gap.text));
      return gap.grave ? { ...verdict, failsAnyCase: gap.failsAnyCase } : asWarning(verdict);
    });
    return [...verdicts, ...lossVerdicts(context)];
  },
};

const NOT_SENT_BACK = fixedFault(
  "not-sent-back",
  "The client did not send back the reasoning that came with a call.",
);
const NOT_RENDERED = fixedFault(
  "not-rendered",
  "The reasoning that came with a call is missing from the prompt.",
);

const nameReasoningField = ({ subject: { api }, observed }: RuleContext): string =>
  (api === "chat" && observed.engine.reasoningField) || DIALECTS[api].terms.reasoning;

const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

function blameUnrendered(context: RuleContext, lost: PastMessage): Blame {
  const { attempt, subject, history, observed } = context;
  if (convertedLacksReasoning(attempt, lost.reasoning)) return LOST_IN_CONVERSION;
  const sent = asObject(asArray(subject.request.messages)[history.indexOf(lost)]);
  const field = nameReasoningField(context);
  if (subject.api === "chat" && !sent[field]) {
    const other = REASONING_FIELDS.find((name) => sent[name]) ?? "content";
    const text = `The server reads it from ${field}, not from ${other}.`;
    return ["client", [changeClient("send-reasoning", text, { as: field }), tryAdapter("keep-reasoning")]];
  }
  const templateMayReadIt = /reasoning|thinking/.test(observed.template ?? "reasoning");
  if (!templateMayReadIt) return ["template", adviceFor(context, "replace-template")];
  return [
    "unknown",
    tryOtherBuild(
      "Either the server does not pass it to the template, or the template drops it. Compare builds.",
    ),
  ];
}

export const reasoningDropped: Rule = {
  id: "reasoning-dropped",
  description:
    "The reasoning of a tool loop that is still going on is missing from the next request or from its prompt. It is a warning.",
  blames: "client, template or server",
  ...ON_REQUEST,
  spansTurns: true,
  findsPromptLoss: true,
  warningIsWorthCuring: true,
  check(context) {
    const { attempt, previous, format, observed } = context;
    const uncounted = observed.lostParts?.find(({ kind }) => kind === "reasoning");
    if (uncounted) return [warning(NOT_RENDERED, ["unknown", BY_COUNTING])];
    const templateReadsIt = observed.template?.includes("reasoning_content");
    if (!format?.needsReasoning && !templateReadsIt) return [];
    const loop = listSinceQuestion(context).filter(({ calls }) => calls.length > 0);

    const given = previous?.attempt.reply?.reasoning.trim() ?? "";
    const sent = loop.find((message) => message === previous?.sentBack);
    if (given && sent && !alphanumeric(sent.reasoning + sent.text).includes(alphanumeric(given))) {
      const field = nameReasoningField(context);
      const advice = changeClient("send-reasoning", `Send it as ${field} until the tool loop ends.`, {
        as: field,
      });
      const blame: Blame = ["client", [advice, tryAdapter("keep-reasoning")]];
      return [warning(NOT_SENT_BACK, blame, quote(`request.${sent.path}`, given))];
    }

    if (attempt.prompt === undefined) return [];
    const normalizedPrompt = alphanumeric(attempt.prompt);
    const lost = loop.find(({ reasoning }) => !normalizedPrompt.includes(alphanumeric(reasoning)));
    if (!lost) return [];
    const shown = quote(`request.${lost.path}`, lost.reasoning);
    return [warning(NOT_RENDERED, blameUnrendered(context, lost), shown)];
  },
};
