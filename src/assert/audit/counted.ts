// What a server's counts of tokens show to be missing from a prompt that it does not show.

import { changeClient, type Fault, investigate } from "../../core/fault.js";
import type { LostPart } from "../../core/observation.js";
import { quote } from "../../core/quote.js";
import { asObject, objectsIn } from "../../util/json.js";
import type { RuleContext, Verdict } from "../rule-context.js";
import { adviceFor } from "../rules/advice.js";
import { renameIfKeyword, tryAdapter } from "../rules/proxy-advice.js";
import { asWarning, error } from "../rules/verdict.js";
import { GAPS } from "./gap.js";

export const BY_COUNTING = investigate(
  "counted-loss",
  "More words there leave the server's count of tokens as it is. That does not tell whether the template or the server drops them.",
);

const SEND_FUNCTIONS = [
  changeClient("flatten-tools", "Send it as a plain function."),
  tryAdapter("flatten-tools"),
];

function toFault({ kind, name, id = "" }: LostPart): Fault | undefined {
  const faults: Partial<Record<LostPart["kind"], Fault>> = {
    tools: GAPS.noTools,
    tool: GAPS.tool({ name }),
    parameter: GAPS.parameter({ name }),
    description: GAPS.description({ name }),
    instructions: GAPS.instructions({ role: name }),
    argument: GAPS.argument({ id, tool: name }),
    result: GAPS.result({ id }),
  };
  return faults[kind];
}

function isPlainFunction({ subject: { request, native = request } }: RuleContext, toolName: string): boolean {
  return objectsIn(native.tools).some(
    ({ type = "function", name, function: inner }) =>
      type === "function" && (name ?? asObject(inner).name) === toolName,
  );
}

/** Reasoning has a rule of its own. */
export function listCountedLosses(context: RuleContext): Verdict[] {
  return (context.observed.lostParts ?? []).flatMap((part) => {
    const fault = toFault(part);
    if (!fault) return [];
    const isOtherTool = part.kind === "tool" && !isPlainFunction(context, part.name);
    const advice = [
      BY_COUNTING,
      ...(isOtherTool ? SEND_FUNCTIONS : adviceFor(context, "replace-template")),
      ...renameIfKeyword(fault),
    ];
    const verdict = error(fault, ["unknown", advice], quote(`request.${part.path}`, part.name));
    return part.kind === "description" ? asWarning(verdict) : verdict;
  });
}
