import { changeClient, fixedFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { continuesStored } from "../../core/request.js";
import { asArray } from "../../util/json.js";
import { readLastQuestion } from "../asked.js";
import { isInstruction } from "../continuation.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { warning } from "./verdict.js";

const PROMISES = [
  /\byou (?:have|can (?:use|call)|are (?:given|equipped with|provided with))(?: access to)?(?: (?:the|these|following|a set of|several|some|various|many|multiple))* tools\b/,
  /\b(?:use|call) (?:the|your|these)(?: available| provided| following| `?[\w-]+`?)? tools?(?![\w-])/,
  /\b(?:via|with|through|using|utili[sz]ing) your (?:available )?tools\b/,
  /\bavailable tools:|\btools (?:are )?(?:available to you|at your disposal)|<tools>/,
];
const PROMISE = new RegExp(PROMISES.map(({ source }) => source).join("|"), "i");
/** The client reads calls from the text, in a form that its prompt teaches. */
const TEACHES_CALLS =
  /<\/?(?:tool(?!s>)|function|invoke|use_)\w*|\bAction(?: Input)?:|"(?:tool|tool_name|action|arguments|args|parameters)"\s*:|\bXML\b|```(?:tool|json|py)/;
const DENIES_TOOLS =
  /\bno tools\b|(?:not|n't|never) (?:use|call|have)(?: access to)?(?: any| the| your)? tools?(?=\s*[.,;!]|$)/im;
/** Agents send their usual prompt without its tools when they want a summary or a title. */
const SIDE_REQUEST = /\b(?:summar|compact|title)/i;

const NONE_DECLARED = fixedFault(
  "none-declared",
  "The prompt promises tools, but the request declares none.",
);
const SEND_TOOLS = changeClient(
  "send-tools",
  "Check that the agent has its tools switched on, and takes this model for one that can call them. If a gateway stands between, check that it passes them on.",
);

function leavesThemOutOnPurpose(context: RuleContext): boolean {
  const { request, native = request } = context.subject;
  const question = readLastQuestion(context);
  return (
    request.tool_choice === "none" ||
    Boolean(request.response_format) ||
    continuesStored(native) ||
    context.history.some(({ calls }) => calls.length > 0) ||
    [SIDE_REQUEST, DENIES_TOOLS, TEACHES_CALLS].some((sign) => sign.test(question))
  );
}

export const toolsMissing: Rule = {
  id: "tools-missing",
  description: "The system prompt promises tools, and the request declares none. It is always a warning.",
  blames: "client",
  ...ON_REQUEST,
  check(context) {
    const { tools, subject, history } = context;
    if (tools.length > 0 || asArray(subject.native?.tools).length > 0) return [];
    const instructions = history.filter(isInstruction);
    const promising = instructions.find(({ text }) => PROMISE.test(text));
    if (!promising || leavesThemOutOnPurpose(context)) return [];
    if (instructions.some(({ text }) => TEACHES_CALLS.test(text) || DENIES_TOOLS.test(text))) return [];
    const shown = quote(`request.${promising.path}`, promising.text, promising.text.search(PROMISE));
    return [warning(NONE_DECLARED, ["client", SEND_TOOLS], shown)];
  },
};
