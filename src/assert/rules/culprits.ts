// Adds to a refusal the parts of the request that caused it.
import type { Culprit } from "../../core/culprit.js";
import { type Advice, changeClient } from "../../core/fault.js";
import { clip } from "../../util/text.js";
import type { Verdict } from "../rule-context.js";

const MAX_NAMED = 3;
const LONGEST_LABEL = 120;

/** `halving` has tried the request without them. `error` goes by the server's words and what is known of it. */
export type FoundBy = "halving" | "error";

/** Each API has its own field for the format of the answer. */
const FORMAT_FIELDS = ["response_format", "output_config.format", "output_format", "text"];

export const isToolsWithFormat = ([first, second, ...rest]: Culprit[]): boolean =>
  first?.path === "tools" && FORMAT_FIELDS.includes(second?.path ?? "") && rest.length === 0;

function listLabels(culprits: Culprit[], separator: string): string {
  const labels = culprits.slice(0, MAX_NAMED).map(({ label }) => clip(label, LONGEST_LABEL));
  const unnamed = culprits.length - labels.length;
  return labels.join(separator) + (unnamed > 0 ? ` and ${unnamed} more` : "");
}

/** The verdict's fingerprint stays as it is, since baselines hold it and the search may not run every time. */
export function namingCulprits(verdict: Verdict, culprits: Culprit[], foundBy: FoundBy): Verdict {
  if (culprits.length === 0) return verdict;
  const { message, params } = verdict.fault;
  const actTogether = foundBy === "halving" || isToolsWithFormat(culprits);
  const named = listLabels(culprits, actTogether ? " together with " : ", or ");
  const sentence = `The ${foundBy === "halving" ? "cause" : "likely cause"} is ${named}.`;
  const fault = {
    ...verdict.fault,
    params: { ...params, culprits: culprits.map(({ path }) => path), foundBy },
    message: `${/[.!?…]["']?$/.test(message) ? message : `${message}.`} ${sentence}`,
  };
  return { ...verdict, fault };
}

export function changeCulprits(culprits: Culprit[]): Advice {
  const paths = culprits.map(({ path }) => path);
  const named = paths.slice(0, MAX_NAMED).map((path) => clip(path, LONGEST_LABEL));
  return changeClient("change-request", `Change or leave out ${named.join(" or ")}.`, { paths });
}
