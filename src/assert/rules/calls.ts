// Faults inside a call. The raw output shows whether the model wrote them or the server made them.

import { changeClient, changeTemplate, defineFault } from "../../core/fault.js";
import { parseWithinLimit } from "../../core/nesting.js";
import { type Quote, quote } from "../../core/quote.js";
import type { ToolCall } from "../../core/reply.js";
import { isBroken } from "../../formats/parser.js";
import {
  asObject,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { isOpen } from "../comparable-fields.js";
import { defineDifference, differenceParams } from "../describe.js";
import { diffReply } from "../diff.js";
import { withoutMarkers } from "../markers.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { violation } from "../schemas.js";
import { adviceByLayer, narrowDown, RAISE_LIMIT, tryOwnTemplate } from "./advice.js";
import { repairIfCertain } from "./proxy-advice.js";
import { listSchemasOf } from "./schema-unchecked.js";
import { BY_RAW_OUTPUT, error, finishedReply, judgedReply, warning } from "./verdict.js";

/** Checks each call of a reply that ran to its end. */
const eachCall =
  (check: (call: ToolCall, context: RuleContext, index: number) => Verdict | undefined): Rule["check"] =>
  (context) =>
    finishedReply(context)?.calls.flatMap((call, index) => check(call, context, index) ?? []) ?? [];

const inCall = (index: number, text: string): Quote => quote(`tool_calls[${index}]`, text);

/** The last call of a reply that a token limit ended may be only the start of one. */
const isCut = ({ attempt: { reply } }: RuleContext, index: number): boolean =>
  reply?.finishReason === "length" && index === reply.calls.length - 1;

/** A call that the parser pieced together from a malformed output is a guess, and so no evidence. */
function writtenCall(context: RuleContext, { name }: ToolCall, index: number): ToolCall | undefined {
  const { reading } = context;
  if (isOpen(context, "tool_calls") && reading?.malformations.length !== 0) return undefined;
  const call = reading?.reply.calls[index];
  return call?.name === name ? call : undefined;
}

const DAMAGES = {
  empty: "empty",
  "no-object": "JSON, but no object",
  doubled: "doubled: one object follows another",
  unclosed: "cut short",
  quoting: "not valid JSON: something is badly quoted or escaped",
};
type Damage = keyof typeof DAMAGES;

const damagedArguments = defineFault(
  "damaged",
  ({ tool, damage }: { tool: string; damage: Damage }) => `The arguments of ${tool} are ${DAMAGES[damage]}.`,
  ["damage"],
);

function kindOfDamage(text: string): Damage {
  if (!text.trim()) return "empty";
  if (tryParseJson(text) !== undefined) return "no-object";
  if (tryParseJson(`[${text.replace(/\}\s*\{/g, "},{")}]`) !== undefined) return "doubled";
  const outsideStrings = text.replace(/"(?:[^"\\]+|\\.)*(?:"|\\?$)/gs, "");
  const count = (brackets: RegExp): number => outsideStrings.match(brackets)?.length ?? 0;
  return count(/[{[]/g) > count(/[}\]]/g) ? "unclosed" : "quoting";
}

export const argumentsInvalidJson: Rule = {
  id: "arguments-invalid-json",
  description:
    "A call's arguments are empty, cut short, doubled or badly escaped. It is a warning if a token limit ended the reply.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  check: eachCall((call, context, index) => {
    if (isObject(tryParseJson(call.arguments))) return undefined;
    const fault = damagedArguments({ tool: call.name, damage: kindOfDamage(call.arguments) });
    const shown = inCall(index, call.arguments);
    if (isCut(context, index)) return warning(fault, ["client", RAISE_LIMIT], shown);
    const layer = writtenCall(context, call, index)
      ? "server"
      : isBroken(context.reading)
        ? "model"
        : "unknown";
    return error(fault, [layer, adviceByLayer(context, layer)], shown);
  }),
};

/** The arguments, with each string that holds another JSON value replaced by that value. */
function unquoted(text: string): string {
  const decode = (value: Json | undefined): Json | undefined =>
    typeof value === "string" ? (parseWithinLimit(value) ?? value) : value;
  return stringifyJson(
    Object.fromEntries(Object.entries(tryParseJson(text) ?? {}).map(([key, value]) => [key, decode(value)])),
  );
}

const NAME_KEY = /^(?:(?:tool|function|recipient)_?)?(?:name|id)$|^(?:tool|function|action)$/i;

/** The declared tool whose call stands inside this call's arguments. */
function findWrappedTool(call: ToolCall, { tools }: RuleContext): string | undefined {
  const isDeclared = (name: Json | undefined): name is string => tools.some((tool) => tool.name === name);
  const findIn = (object: JsonObject): string | undefined =>
    Object.entries(object)
      .map(([key, value]) => (isObject(value) ? key : NAME_KEY.test(key) ? value : undefined))
      .find(isDeclared);
  const outer = asObject(tryParseJson(call.arguments));
  return [outer, ...Object.values(outer).flat().filter(isObject)].map(findIn).find(Boolean);
}

const describeWrapped = (tool?: string): string =>
  tool ? ` Its arguments wrap a call to ${tool}, which is declared.` : "";

const CHECK_WRAPPING = tryOwnTemplate(
  "A model wraps its calls when the prompt shows two ways to call. Check that the template is the model's own, and that the system prompt teaches no other way.",
);

type SchemaParams = { tool: string; problem: string; keyword: string; quoted: boolean; wraps?: string };

const schemaBroken = defineFault(
  "schema-broken",
  ({ tool, problem, quoted, wraps }: SchemaParams) =>
    `The call to ${tool} breaks its schema: ${problem}.${quoted ? " Without its quotes the value would fit." : ""}${describeWrapped(wraps)}`,
  ["keyword", "quoted"],
);

/** Whether a thinking model has earlier calls in its prompt without their thinking. Most templates drop it once the user speaks again. */
function losesEarlierThinking({ subject, history, attempt }: RuleContext): boolean {
  const question = history.findLastIndex(({ role }) => role === "user");
  const earlier = history.findLast(({ calls }, index) => index < question && calls.length > 0);
  if (!earlier || !attempt.reply?.reasoning.trim()) return false;
  if (!earlier.reasoning.trim()) return true;
  if (attempt.prompt !== undefined)
    return !alphanumeric(attempt.prompt).includes(alphanumeric(earlier.reasoning));
  return asObject(subject.request.chat_template_kwargs).preserve_thinking !== true;
}

const KEEP_EARLIER_THINKING = changeClient(
  "keep-earlier-thinking",
  "Some models send empty arguments once the thinking of their earlier calls is gone from the prompt. Keep it there, with chat_template_kwargs.preserve_thinking if the template has that switch.",
  { chat_template_kwargs: "preserve_thinking" },
);

export const argumentsSchema: Rule = {
  id: "arguments-schema",
  description: "A call's arguments break the tool's schema.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  modelsChoice: "likely",
  check: eachCall((call, context, index) => {
    const namesakes = listSchemasOf(context, call.name);
    // Tools of different namespaces can have one name, and then arguments are wrong only if they fit none.
    const findProblem = (text: string) => {
      const problems = namesakes.map((schema) => violation(schema, text));
      return problems.every(Boolean) ? problems[0] : undefined;
    };
    if (!isObject(tryParseJson(call.arguments)) || isCut(context, index)) return undefined;
    const problem = findProblem(call.arguments);
    if (!problem) return undefined;
    const written = writtenCall(context, call, index);
    const layer = !written ? "unknown" : findProblem(written.arguments) ? "model" : "server";
    const quoted = layer !== "model" && !findProblem(unquoted(call.arguments));
    // A tool that dispatches to others takes such arguments, and then they break its schema in some other way.
    const wraps = problem.keyword === "required" ? findWrappedTool(call, context) : undefined;
    const fault = schemaBroken({ tool: call.name, ...problem, quoted, wraps });
    const isEmpty = layer !== "server" && /^\s*\{\s*\}\s*$/.test(call.arguments);
    const hint = isEmpty && losesEarlierThinking(context) ? [KEEP_EARLIER_THINKING] : [];
    return error(fault, [layer, [...hint, ...adviceByLayer(context, layer)]], inCall(index, call.arguments));
  }),
};

const stringAltered = defineDifference("string-altered", "A string is not as the model wrote it");

export const argumentsAltered: Rule = {
  id: "arguments-altered",
  description:
    "A string in a call's arguments is not as the model wrote it, such as code that has lost its indentation.",
  blames: "server",
  findsMisreading: true,
  restsOnReading: true,
  check(context) {
    const reply = judgedReply(context);
    const { reference, reading, attempt } = context;
    if (!reply || !reference?.tool_calls) return [];
    const differences = diffReply({ tool_calls: reference.tool_calls }, reply).filter(
      ({ path, offset }) => offset !== undefined && /^tool_calls\[\d+\]\.arguments./.test(path),
    );
    const [first] = differences;
    if (!first) return [];
    const raw = attempt.raw ?? "";
    const holdsValue = (text: string): boolean =>
      [String(first.expected), JSON.stringify(first.expected)].some((value) => text.includes(value));
    const offset = reading?.spans.find(
      ({ type, start, end }) => type === "argument" && holdsValue(raw.slice(start, end)),
    )?.start;
    const advice = [...repairIfCertain(context), ...narrowDown(context)];
    const verdict = error(stringAltered(differenceParams(differences)), ["server", advice]);
    return [{ ...verdict, evidence: { differences, offset } }];
  },
};

const undeclared = defineFault(
  "undeclared",
  ({ tool, wraps }: { tool: string; wraps?: string }) =>
    `The reply calls ${tool || "a tool with no name"}, which the request does not declare.${describeWrapped(wraps)}`,
);
const LIST_TOOLS = changeTemplate(
  "list-tools",
  "The model made the name up. Check that the prompt lists the tools.",
);

export const unknownTool: Rule = {
  id: "unknown-tool",
  description: "The reply calls a tool that the request does not declare.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  modelsChoice: "likely",
  check: eachCall((call, context, index) => {
    const declared = (name: string): boolean => context.tools.some((tool) => tool.name === name);
    // With a marker stuck to a declared name, it is a marker-leak.
    if (declared(call.name) || declared(withoutMarkers(call.name))) return undefined;
    if (isCut(context, index) && !call.arguments) return undefined;
    const written = context.reading?.reply.calls[index];
    const layer =
      written?.name === call.name ? "model" : written && declared(written.name) ? "server" : "unknown";
    const wraps = findWrappedTool(call, context);
    const fault = undeclared({ tool: call.name, wraps });
    const hint = wraps && layer !== "server" ? [CHECK_WRAPPING] : [];
    const advice = layer === "model" ? (hint[0] ?? LIST_TOOLS) : [...hint, ...adviceByLayer(context, layer)];
    return error(fault, [layer, advice], inCall(index, wraps ? `${call.name} ${call.arguments}` : call.name));
  }),
};
