// The prompt audit: what the request holds, against the server's own rendering of it.
import { DIALECTS } from "../../apis/dialects.js";
import { callValue } from "../../core/expectation.js";
import { defineFault, fixedFault } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { declaredTools, type Tool } from "../../core/request.js";
import { asArray, asObject, stringifyJson } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { conversionLosses, convertedLacksReasoning, convertedLacksTurn } from "../audit/conversion.js";
import { BY_COUNTING, listCountedLosses } from "../audit/counted.js";
import type { Gap } from "../audit/gap.js";
import { misplacedInHarmony } from "../audit/harmony.js";
import { listPromptGaps } from "../audit/prompt-gaps.js";
import { firstDifference } from "../diff.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { adviceFor, changeBuild, changeClient, changeTemplate, investigate } from "./advice.js";
import { renameIfKeyword, tryAdapter } from "./proxy-advice.js";
import { type Blame, error, warning } from "./verdict.js";

const CONTEXT = 30;

const LOST_IN_CONVERSION: Blame = [
  "server",
  changeBuild(
    "other-build",
    "The server does this when it converts the request to chat, before the template runs. Compare builds, or use the chat API.",
  ),
];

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

const CACHE_LOSSES = {
  misreading: {
    reason: ", since the server misread it",
    blame: ["server", investigate("mend-cause", "It goes away with the fault in that turn's reply.")],
  },
  client: {
    reason: ", since the client sent it back changed",
    blame: [
      "client",
      changeClient("send-back-unchanged", "Send the content, the reasoning and the calls back as they came."),
    ],
  },
  conversion: { reason: "", blame: LOST_IN_CONVERSION },
  template: {
    reason: "",
    blame: ["template", changeTemplate("replace-template", "Another template may avoid it.")],
  },
} satisfies Record<string, { reason: string; blame: Blame }>;

const cacheLost = defineFault(
  "turn-rendered-otherwise",
  ({ cause }: { cause: keyof typeof CACHE_LOSSES }) =>
    `A turn is rendered otherwise than it was generated${CACHE_LOSSES[cause].reason}. The prompt cache is lost from there on.`,
  ["cause"],
);

const lostInConversion = defineFault(
  "lost-in-conversion",
  ({ server, what, knownOf }: { loss: string; server: string; what: string; knownOf?: string }) =>
    `${knownOf ? `As of ${knownOf}, ` : ""}${server} ${what}.`,
  ["loss"],
);

function sentBackWhole({ text, reasoning, calls }: PastMessage, reply: Reply): boolean {
  const parts = (...values: unknown[]): string => stringifyJson(values);
  return (
    parts(text.trim(), reasoning.trim(), calls.map(callValue)) ===
    parts(reply.content.trim(), reply.reasoning.trim(), reply.calls.map(callValue))
  );
}

/** The server keeps the last prompt and output in its cache, and can use them up to the first difference. */
function cacheLoss({ previous, attempt }: RuleContext, prompt: string): Verdict[] {
  const { prompt: before, raw, reply } = previous?.attempt ?? {};
  if (!previous?.extended || before === undefined || raw === undefined || !reply) return [];
  const cached = before + raw;
  if (prompt.startsWith(cached)) return [];

  const offset = firstDifference(cached, prompt);
  const { misreading, sentBack } = previous;
  const inOutput = offset - before.length;
  const byServer = misreading !== undefined && inOutput >= misreading.from;
  const byClient = inOutput >= 0 && !sentBackWhole(sentBack, reply);
  const inRendering = convertedLacksTurn(attempt, sentBack) ? "conversion" : "template";
  const cause = byServer ? "misreading" : byClient ? "client" : inRendering;
  const around = (text: string): string => text.slice(Math.max(0, offset - CONTEXT), offset + 4 * CONTEXT);
  const differences = [
    { path: "prompt", expected: around(cached), actual: around(prompt), offset: Math.min(offset, CONTEXT) },
  ];
  return [
    {
      ...warning(error(cacheLost({ cause }), CACHE_LOSSES[cause].blame)),
      caused_by: byServer ? misreading.cause : undefined,
      evidence: { differences, quotes: [quote("prompt", prompt, offset)] },
    },
  ];
}

/** A template is not to blame for a tool that the server never gave it. */
function toolsForTemplate({
  subject: { api, request, native },
  observed,
  attempt,
  tools,
}: RuleContext): Tool[] {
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
    return losesTools ? error(fault, TOOLS_LOST, at) : warning(error(fault, blame, at));
  });
}

function blameGap(context: RuleContext, gap: Gap): Blame {
  const {
    subject: { request },
    history,
    attempt,
  } = context;
  if (request.functions !== undefined && request.tools === undefined)
    return [
      "client",
      changeClient("send-tools", "The server does not read the legacy functions. Send tools."),
    ];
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
      return gap.grave ? { ...verdict, failsAnyCase: gap.failsAnyCase } : warning(verdict);
    });
    return [...verdicts, ...lossVerdicts(context), ...cacheLoss(context, prompt)];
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
    changeBuild(
      "other-build",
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
    const { history, attempt, previous, format, observed } = context;
    const uncounted = observed.lostParts?.find(({ kind }) => kind === "reasoning");
    if (uncounted) return [warning(error(NOT_RENDERED, ["unknown", BY_COUNTING]))];
    const templateReadsIt = observed.template?.includes("reasoning_content");
    if (!format?.needsReasoning && !templateReadsIt) return [];
    const loop = history
      .slice(history.findLastIndex(({ role }) => role === "user") + 1)
      .filter(({ calls }) => calls.length > 0);

    const given = previous?.attempt.reply?.reasoning.trim() ?? "";
    const sent = loop.find((message) => message === previous?.sentBack);
    if (given && sent && !alphanumeric(sent.reasoning + sent.text).includes(alphanumeric(given))) {
      const field = nameReasoningField(context);
      const advice = changeClient("send-reasoning", `Send it as ${field} until the tool loop ends.`, {
        as: field,
      });
      const blame: Blame = ["client", [advice, tryAdapter("keep-reasoning")]];
      return [warning(error(NOT_SENT_BACK, blame, quote(`request.${sent.path}`, given)))];
    }

    if (attempt.prompt === undefined) return [];
    const normalizedPrompt = alphanumeric(attempt.prompt);
    const lost = loop.find(({ reasoning }) => !normalizedPrompt.includes(alphanumeric(reasoning)));
    if (!lost) return [];
    return [
      warning(
        error(NOT_RENDERED, blameUnrendered(context, lost), quote(`request.${lost.path}`, lost.reasoning)),
      ),
    ];
  },
};
