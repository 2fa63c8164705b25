// The remedies that several rules name. Where an engine has its own way to meet a need, that is the one named.
import type { Need } from "../../core/engine-traits.js";
import { type Advice, changeClient, changeTemplate, investigate, tryOtherBuild } from "../../core/fault.js";
import type { Layer } from "../../core/result.js";
import type { RuleContext } from "../rule-context.js";

export const tryOwnTemplate = (text: string): Advice => changeTemplate("models-own-template", text);
export const compareRawOutput = (text: string): Advice => investigate("compare-raw-output", text);

const FOR_ANY_SERVER: Record<Need, Advice | undefined> = {
  "capture-raw-output": investigate(
    "capture-raw-output",
    "The raw output would settle whose fault it is. conform record captures it from the servers that show it.",
  ),
  "narrow-down": tryOtherBuild("Try another version of the server, or report it with this exchange."),
  "enable-tools": investigate("enable-tools", "Switch tool calling on in the server's settings."),
  "keep-reasoning-in-content": undefined,
  "parse-reasoning": investigate(
    "parse-reasoning",
    "Check that the server is set to separate reasoning from the answer.",
  ),
  "replace-template": changeTemplate("replace-template", "Give the server a template that renders it."),
  "raise-server-limit": investigate(
    "raise-server-limit",
    "The model stopped early, or a limit of the server's cut it short, which this API does not report. Check that setting.",
  ),
  "raise-context": investigate("raise-context", "Give the server a larger context."),
  "show-conversion": undefined,
};

/** Empty where the server has no known way to meet the need. */
export function adviceFor({ observed }: RuleContext, need: Need): Advice[] {
  const advice = observed.engine.advice[need] ?? FOR_ANY_SERVER[need];
  return advice ? [advice] : [];
}

export const narrowDown = (context: RuleContext): Advice[] => adviceFor(context, "narrow-down");

export const RAISE_LIMIT = changeClient(
  "raise-limit",
  "A token limit cut the output short. Raise max_tokens or the context size.",
);

export const CHECK_MODEL = tryOwnTemplate(
  "The model did not write this as it should. Check that the template is the model's own.",
);

export const REPORT_TO_SERVER = tryOtherBuild(
  "This breaks the API itself. Upgrade the server, or report it with this exchange.",
);

const ASK_DOCTOR = investigate(
  "run-doctor",
  "conform doctor URL checks the running server, and looks for a cure.",
);

/** For traffic that was only captured. A server that is being tested needs no such advice. */
export const askDoctor = ({ subject, observed }: RuleContext): Advice[] =>
  observed === subject.recorded ? [ASK_DOCTOR] : [];

/** What would settle a blame that the evidence leaves open. */
export function howToSettle(context: RuleContext): Advice[] {
  if (context.formatInDoubt)
    return [
      investigate(
        "declare-format",
        "The format was only guessed from the template, and does not fit this output. Compare the raw output with the reply, or declare the format with --formats.",
      ),
    ];
  if (context.attempt.raw === undefined)
    return [...adviceFor(context, "capture-raw-output"), ...askDoctor(context)];
  return [compareRawOutput("Compare the raw output with the reply.")];
}

/** The usual advice on a fault in a reply, by whose it is. */
export function adviceByLayer(context: RuleContext, layer: Layer): Advice[] {
  if (layer === "server") return narrowDown(context);
  return layer === "model" ? [CHECK_MODEL] : howToSettle(context);
}
