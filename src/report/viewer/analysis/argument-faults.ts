// Where in the text of a call's arguments a fault lies, for the rules that quote those as a whole.
import { parse } from "lossless-json";
import type { Finding } from "../../../core/result.js";
import { tryParseJson } from "../../../util/json.js";
import { listLeaves } from "./leaves.js";
import { ValueFinder } from "./written-calls.js";

/** Browsers word their own parser's errors in different ways, and not all give the place. */
function findSyntaxError(text: string): number {
  try {
    parse(text, null, { onDuplicateKey: () => undefined });
    return 0;
  } catch (error) {
    return Number(/at position (\d+)/.exec(String(error))?.[1] ?? 0);
  }
}

/** `problem` is the validator's: the path of the value, what is wrong, and in brackets a member that is too many. */
function findBrokenValue(text: string, problem: string, keyword: string): number {
  const [outer = ""] = problem.split(" ", 1);
  const extra = keyword === "additionalProperties" ? /\((.*)\)$/.exec(problem)?.[1] : undefined;
  const wanted = `${outer}.${extra === undefined ? "" : `${extra}.`}`;
  const finder = new ValueFinder(text, { arguments: [{ type: "argument", start: 0, end: text.length }] });
  const ranges = listLeaves(tryParseJson(text) ?? {}, "arguments").flatMap((leaf) => {
    const range = finder.find(leaf)?.range;
    const dotted = `${leaf.path.replace(/\["?(.*?)"?\]/g, ".$1")}.`;
    return range && dotted.startsWith(wanted) ? [range] : [];
  });
  // That a member is missing shows only where its object ends.
  const objectEnd = text.indexOf("}", ranges.at(-1)?.[1]);
  return keyword === "required" || !ranges[0] ? objectEnd : ranges[0][0];
}

/** Undefined for a finding that is not about the arguments. Past their end if what is wrong is that they end. */
export function findFaultInArguments({ rule, params }: Finding, text: string): number | undefined {
  if (rule === "arguments-invalid-json") return findSyntaxError(text);
  if (rule !== "arguments-schema") return undefined;
  return Math.max(0, findBrokenValue(text, String(params?.problem ?? ""), String(params?.keyword)));
}
