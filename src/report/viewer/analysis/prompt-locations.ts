// Where the tools and messages of a request stand in its prompt. Whatever the audit checks, the audit alone calls missing.
import type { Gap } from "../../../assert/audit/gap.js";
import { listParts, type Part } from "../../../assert/audit/parts.js";
import { listPromptGaps } from "../../../assert/audit/prompt-gaps.js";
import type { Detail } from "../../../core/detail.js";
import { readHistory } from "../../../core/history.js";
import { declaredTools, type Tool } from "../../../core/request.js";
import { alphanumeric } from "../../../util/text.js";
import { type Place, placeParts } from "./part-places.js";
import { PromptSearch } from "./prompt-search.js";
import type { Range } from "./rewritten.js";
import { findByDescription, findByName, takeDefinitions } from "./tool-definitions.js";

export interface PromptLocation {
  /** Such as `tools[0]` or `messages[2]`. */
  path: string;
  kind: "tool" | "message";
  /** A role, or `tool`, `call`, `reasoning` or `medium`. */
  label: string;
  text: string;
  range?: Range;
  /** Absent where there is no prompt. `unsure` may be there, but its place is not known for certain. */
  state?: "found" | "partly" | "unsure" | "missing";
}

type Judged = Pick<PromptLocation, "range" | "state">;

/** Shorter instructions could be a part of a tool's definition. */
const SHORTEST_SURE_TEXT = 20;
const WHOLLY_MISSING = [
  "tools-missing",
  "tool-missing",
  "instructions-missing",
  "call-missing",
  "result-missing",
];
const PARTLY_MISSING = ["parameter-missing", "description-missing", "argument-missing", "list-run-together"];

const isInstruction = ({ label }: Part): boolean => label === "system" || label === "developer";
const hasAny = (gaps: Gap[], codes: string[]): boolean =>
  gaps.some(({ fault }) => codes.includes(fault.code));

function locateTools(prompt: PromptSearch, tools: Tool[], described: (Range | undefined)[], gaps: Gap[]) {
  const others = tools.filter((_, index) => !described[index]);
  // The history names tools too, so its messages must have been taken by now.
  const named = takeDefinitions(prompt, others, findByName);
  return tools.map((tool, index): Judged => {
    const own = gaps.filter((gap) => gap.in === "request.tools" || gap.in === `request.tools[${index}]`);
    if (hasAny(own, WHOLLY_MISSING)) return { state: "missing" };
    const range = described[index] ?? named[others.indexOf(tool)];
    if (range) prompt.fillLines(range);
    return { range, state: hasAny(own, PARTLY_MISSING) ? "partly" : range ? "found" : "unsure" };
  });
}

function judgePart(part: Part, place: Place | undefined, gaps: Gap[]): Judged {
  const { path, kind, label, callIndex } = part;
  const isAudited = kind === "call" || label === "result" || isInstruction(part);
  const own = gaps.filter((gap) => isAudited && gap.in === `request.${path}` && gap.callIndex === callIndex);
  // Where only its name is in the prompt, that is another call's or a result's.
  const lacksCall = !place && hasAny(own, ["argument-missing"]);
  if (lacksCall || hasAny(own, WHOLLY_MISSING)) return { state: "missing" };
  if (hasAny(own, PARTLY_MISSING) || place?.isPartial) return { range: place?.range, state: "partly" };
  if (place) return { range: place.range, state: place.isUnsure ? "unsure" : "found" };
  const canBeSought = kind !== "medium" && alphanumeric(part.text) !== "";
  return { state: isAudited || !canBeSought ? "unsure" : "missing" };
}

export function findPromptLocations(detail: Pick<Detail, "request" | "prompt" | "layout">): PromptLocation[] {
  const { request, prompt: text, layout } = detail;
  const [tools, parts] = [declaredTools(request), listParts(request)];
  const listed = [
    ...tools.map(
      ({ name }, at) => ({ path: `tools[${at}]`, kind: "tool", label: "tool", text: name }) as const,
    ),
    ...parts.map(({ path, label, text }) => ({ path, kind: "message", label, text }) as const),
  ];
  if (text === undefined) return listed;

  const prompt = new PromptSearch(text);
  const gaps = listPromptGaps(tools, readHistory(request), text);
  // Instructions often list the tools with their descriptions, and the history names them too.
  const instructions = parts.filter((part) => isInstruction(part) && part.text.length >= SHORTEST_SURE_TEXT);
  const known = new Map(instructions.map((part) => [part, prompt.take(prompt.find(part.text))]));
  const described = takeDefinitions(prompt, tools, findByDescription);
  const places = placeParts(prompt, parts, known, layout);
  const found = [
    ...locateTools(prompt, tools, described, gaps),
    ...parts.map((part) => judgePart(part, places.get(part), gaps)),
  ];
  return listed.map((location, index) => ({ ...location, ...found[index] }));
}
