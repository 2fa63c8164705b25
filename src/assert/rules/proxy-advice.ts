// What `conform proxy` can do about a fault while the fault lasts. None of it has been tried, hence "may".

import { DIALECTS } from "../../apis/dialects.js";
import type { AdapterName } from "../../core/adapters.js";
import type { Culprit } from "../../core/culprit.js";
import type { ErrorTopic, ServerError } from "../../core/engine-traits.js";
import type { Advice, Fault } from "../../core/fault.js";
import { asArray, asObject } from "../../util/json.js";
import type { RuleContext } from "../rule-context.js";
import { KEYWORD_NAMES } from "../schema-nodes.js";
import { isToolsWithFormat } from "./culprits.js";

const EFFECTS: Record<AdapterName, string> = {
  "merge-system": "puts such messages where a template takes them",
  "flatten-tools": "leaves the server only plain functions",
  "rename-parameters": "gives the parameter a name that the template keeps",
  "retry-empty": "asks again when a reply is empty",
  "relax-schemas": "takes out the keywords that break the grammar",
  "keep-reasoning": "puts the reasoning back",
  "keep-call-ids": "puts the ids back",
  "tools-before-format": "asks for calls first",
};

export const tryAdapter = (name: AdapterName): Advice => ({
  kind: "adapter",
  code: name,
  args: ["--adapt", name],
  text: `conform proxy --adapt ${name} may help: it ${EFFECTS[name]}.`,
});

export const TRY_REPAIR: Advice = {
  kind: "adapter",
  code: "repair",
  args: ["--repair"],
  text: "conform proxy --repair may recover it.",
};

/** Some templates take a parameter with a keyword's name for a part of its schema. */
export const renameIfKeyword = ({ code, params }: Fault): Advice[] =>
  code === "parameter-missing" && KEYWORD_NAMES.some((name) => String(params.name).endsWith(`.${name}`))
    ? [tryAdapter("rename-parameters")]
    : [];

/** Repair goes by the raw output only where that is whole and leaves no doubt. */
export function repairIfCertain({ reading, reference, readingInDoubt, cut }: RuleContext): Advice[] {
  const isCertain = reading?.malformations.length === 0 && reference?.tool_calls && !readingInDoubt && !cut;
  return isCertain ? [TRY_REPAIR] : [];
}

/** Nobody is sent to an adapter, or to repair, that has already changed this exchange. */
export function withoutApplied(advice: Advice[], { subject }: RuleContext): Advice[] {
  const applied = subject.proxied?.changes.filter(({ code }) => code !== "stream-completed") ?? [];
  return advice.filter(
    ({ kind, code }) => kind !== "adapter" || !applied.some(({ adapter }) => adapter === code),
  );
}

const ADAPTERS_BY_TOPIC: Partial<Record<ErrorTopic, AdapterName>> = {
  "late-instructions": "merge-system",
  "tool-type": "flatten-tools",
};

/** The adapter that changes the parts of a request for which it was refused. */
export function adapterForRefusal(
  { subject }: RuleContext,
  { topic }: ServerError,
  culprits: Culprit[],
): Advice[] {
  if (isToolsWithFormat(culprits)) return [tryAdapter("tools-before-format")];
  const { api, request, native = request } = subject;
  const { turnsField } = DIALECTS[api].edits;
  // merge-system mends the order of roles only where instructions or the user's own messages upset it.
  const blamesMergeableTurn = asArray(native[turnsField]).some((turn, index) => {
    const { role } = asObject(turn);
    const isMergeable =
      role === "developer" ||
      (role === "system" && index > 0) ||
      (role === "user" && topic === "repeated-role");
    return isMergeable && culprits.some(({ path }) => path === `${turnsField}[${index}]`);
  });
  const adapter = blamesMergeableTurn ? "merge-system" : topic && ADAPTERS_BY_TOPIC[topic];
  return adapter ? [tryAdapter(adapter)] : [];
}
