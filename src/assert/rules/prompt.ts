// The prompt audit: what the request holds, against the server's own rendering of it.
import { DIALECTS, lossesOf } from "../../apis/dialects.js";
import { callValue } from "../../model/expectation.js";
import type { PastMessage } from "../../model/history.js";
import { asArray, asObject, stringifyJson } from "../../model/json.js";
import { quote } from "../../model/quote.js";
import type { Reply } from "../../model/reply.js";
import { declaredTools, type Tool } from "../../model/request.js";
import { convertedLacksReasoning, convertedLacksTurn } from "../audit/conversion.js";
import { missingDefinitions } from "../audit/definitions.js";
import { misplacedInHarmony } from "../audit/harmony.js";
import { missingInstructions } from "../audit/instructions.js";
import { listsRunTogether } from "../audit/lists.js";
import { missingTurns } from "../audit/past-turns.js";
import { skeleton } from "../audit/skeleton.js";
import { firstDifference } from "../diff.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { fault, warning } from "./verdict.js";

const OTHER_TEMPLATE = "Give the server a template that renders it, with --chat-template-file.";
const LOST_IN_CONVERSION =
  "The server does this when it converts the request to chat, before the template runs. Compare builds, or use the chat API.";
const CONTEXT = 30;

function sentBackWhole({ text, reasoning, calls }: PastMessage, reply: Reply): boolean {
  const parts = (...values: unknown[]): string => stringifyJson(values);
  return (
    parts(text.trim(), reasoning.trim(), calls.map(callValue)) ===
    parts(reply.content.trim(), reply.reasoning.trim(), reply.calls.map(callValue))
  );
}

const CACHE_LOSSES = {
  conversion: ["server", "", LOST_IN_CONVERSION],
  misreading: [
    "server",
    ", since the server misread it",
    "It goes away with the fault in that turn's reply.",
  ],
  client: [
    "client",
    ", since the client sent it back changed",
    "Send the content, the reasoning and the calls back as they came.",
  ],
  template: ["template", "", "It costs time, not correctness. Another template may avoid it."],
} as const;

/** The server keeps the last prompt and output in its cache, and can use them up to the first difference. */
function cacheLoss({ previous, attempt }: Trial, prompt: string): Verdict[] {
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
  const [layer, reason, next] = CACHE_LOSSES[byServer ? "misreading" : byClient ? "client" : inRendering];
  const message = `A turn is rendered otherwise than it was generated${reason}. The prompt cache is lost from there on.`;
  const around = (text: string): string => text.slice(Math.max(0, offset - CONTEXT), offset + 4 * CONTEXT);
  const differences = [
    { path: "prompt", expected: around(cached), actual: around(prompt), offset: Math.min(offset, CONTEXT) },
  ];
  return [
    {
      severity: "warning",
      layer,
      caused_by: byServer ? misreading.cause : undefined,
      message,
      next,
      evidence: { differences, quotes: [quote("prompt", prompt, offset)] },
    },
  ];
}

/** A template is not to blame for a tool that the server never gave it. */
const toolsForTemplate = ({ subject: { api, native }, attempt, tools }: Trial): Tool[] =>
  native ? declaredTools(attempt.converted ?? DIALECTS[api].toChat(native)) : tools;

/** Without the server's own conversion, these are only known of one build. */
function conversionLosses({ subject, observed, attempt: { converted } }: Trial): Verdict[] {
  const losses = lossesOf(subject).filter(({ ofMedia }) => !ofMedia || observed.author !== "script");
  if (converted)
    return losses
      .filter(({ showsIn }) => showsIn(converted))
      .map(({ what, at }) => warning(fault("server", `llama-server ${what}.`, LOST_IN_CONVERSION, at)));
  const next = 'Its verbose log shows what yours does, after "converted request".';
  return losses.map(({ what, at }) =>
    warning(fault("server", `As of build 9222, llama-server ${what}.`, next, at)),
  );
}

export const promptMismatch: Rule = {
  id: "prompt-mismatch",
  check(trial) {
    const { attempt, history, subject, format } = trial;
    const { prompt } = attempt;
    if (prompt === undefined) return [];
    const bones = skeleton(prompt);
    // A server may leave out tools that must not be called.
    const tools = subject.request.tool_choice === "none" ? [] : toolsForTemplate(trial);
    const gaps = [
      ...missingDefinitions(tools, history, prompt, bones),
      ...(format?.id === "harmony" ? misplacedInHarmony(subject.request, history, tools, prompt) : []),
      ...missingInstructions(history, bones),
      ...missingTurns(history, prompt, bones),
      ...listsRunTogether(history, prompt),
    ];
    const legacy = subject.request.functions !== undefined && subject.request.tools === undefined;
    const lostByServer = (place: string): boolean =>
      history.some(
        (turn) => place === `request.${turn.path}` && convertedLacksTurn(attempt, { ...turn, reasoning: "" }),
      );
    const verdicts = gaps.map((gap) => {
      const verdict = legacy
        ? fault(
            "client",
            gap.what,
            "llama-server does not read the legacy functions. Send tools.",
            quote(gap.in, gap.text),
          )
        : gap.doubt
          ? fault("unknown", gap.what, gap.doubt, quote(gap.in, gap.text))
          : lostByServer(gap.in)
            ? fault("server", gap.what, LOST_IN_CONVERSION, quote(gap.in, gap.text))
            : fault("template", gap.what, OTHER_TEMPLATE, quote(gap.in, gap.text));
      return gap.grave ? { ...verdict, failsAnyCase: gap.failsAnyCase } : warning(verdict);
    });
    return [...verdicts, ...conversionLosses(trial), ...cacheLoss(trial, prompt)];
  },
};

export const reasoningDropped: Rule = {
  id: "reasoning-dropped",
  check({ history, attempt, previous, format, observed, subject }) {
    const templateReadsIt = observed.template?.includes("reasoning_content");
    if (!format?.needsReasoning && !templateReadsIt) return [];
    const loop = history
      .slice(history.findLastIndex(({ role }) => role === "user") + 1)
      .filter(({ calls }) => calls.length > 0);
    const given = previous?.attempt.reply?.reasoning.trim() ?? "";
    const sent = previous?.sentBack;
    if (
      given &&
      sent &&
      loop.includes(sent) &&
      !skeleton(sent.reasoning + sent.text).includes(skeleton(given))
    ) {
      const message = "The client did not send back the reasoning that came with a call.";
      return [
        warning(
          fault(
            "client",
            message,
            `Send it as ${DIALECTS[subject.api].terms.reasoning} until the tool loop ends.`,
            quote(`request.${sent.path}`, given),
          ),
        ),
      ];
    }
    const bones = skeleton(attempt.prompt ?? "");
    const lost =
      attempt.prompt !== undefined && loop.find(({ reasoning }) => !bones.includes(skeleton(reasoning)));
    if (!lost) return [];
    const say = (layer: Verdict["layer"], next: string): Verdict[] => [
      warning(
        fault(
          layer,
          "The reasoning that came with a call is missing from the prompt.",
          next,
          quote(`request.${lost.path}`, lost.reasoning),
        ),
      ),
    ];
    if (convertedLacksReasoning(attempt, lost.reasoning)) return say("server", LOST_IN_CONVERSION);
    const wrongKey = !asObject(asArray(subject.request.messages)[history.indexOf(lost)]).reasoning_content;
    if (wrongKey) return say("client", "llama-server reads it from reasoning_content, not from reasoning.");
    return /reasoning|thinking/.test(observed.template ?? "reasoning")
      ? say(
          "unknown",
          "Either the server does not pass it to the template, or the template drops it. Compare builds.",
        )
      : say("template", OTHER_TEMPLATE);
  },
};
