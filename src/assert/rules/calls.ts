// Faults inside a call. The raw output shows whether the model wrote them or the server made them.
import { isObject, type Json, stringifyJson, tryParseJson } from "../../model/json.js";
import { nestsTooDeep } from "../../model/nesting.js";
import { quote } from "../../model/quote.js";
import type { ToolCall } from "../../model/reply.js";
import type { Layer } from "../../model/result.js";
import { describe } from "../describe.js";
import { diffReply } from "../diff.js";
import { withoutMarkers } from "../markers.js";
import { violation } from "../schemas.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { CHECK_MODEL, howToSettle, MINIMIZE_AND_BISECT, RAISE_LIMIT } from "./advice.js";
import { fault, finishedReply, judgedReply, warning } from "./verdict.js";

function callRule(
  id: string,
  check: (call: ToolCall, trial: Trial, index: number) => Verdict | undefined,
): Rule {
  return {
    id,
    check: (trial) =>
      finishedReply(trial)?.calls.flatMap((call, index) => check(call, trial, index) ?? []) ?? [],
  };
}

const ADVICE: Partial<Record<Layer, string>> = { server: MINIMIZE_AND_BISECT, model: CHECK_MODEL };

function blamed(
  layer: Layer,
  message: string,
  trial: Trial,
  index: number,
  text: string,
  next?: string,
): Verdict {
  return fault(
    layer,
    message,
    next ?? ADVICE[layer] ?? howToSettle(trial),
    quote(`tool_calls[${index}]`, text),
  );
}

/** The last call of a reply that a token limit ended may be only the start of one. */
const isCut = ({ attempt: { reply } }: Trial, index: number): boolean =>
  reply?.finishReason === "length" && index === reply.calls.length - 1;

function writtenCall({ reading }: Trial, { name }: ToolCall, index: number): ToolCall | undefined {
  const call = reading?.reply.calls[index];
  return call?.name === name ? call : undefined;
}

function kindOfDamage(text: string): string {
  if (!text.trim()) return "empty";
  if (tryParseJson(text) !== undefined) return "JSON, but no object";
  if (tryParseJson(`[${text.replace(/\}\s*\{/g, "},{")}]`) !== undefined)
    return "doubled: one object follows another";
  const outsideStrings = text.replace(/"(?:[^"\\]+|\\.)*(?:"|\\?$)/gs, "");
  if (outsideStrings.replace(/[^{[]/g, "").length > outsideStrings.replace(/[^}\]]/g, "").length)
    return "cut short";
  return "not valid JSON: something is badly quoted or escaped";
}

export const argumentsInvalidJson = callRule("arguments-invalid-json", (call, trial, index) => {
  if (isObject(tryParseJson(call.arguments))) return undefined;
  const message = `The arguments of ${call.name} are ${kindOfDamage(call.arguments)}.`;
  if (isCut(trial, index))
    return warning(blamed("client", message, trial, index, call.arguments, RAISE_LIMIT));
  const brokenOutput = trial.reading?.malformations.some(({ intentClear }) => !intentClear);
  const layer = writtenCall(trial, call, index) ? "server" : brokenOutput ? "model" : "unknown";
  return blamed(layer, message, trial, index, call.arguments);
});

/** The arguments, with each string that holds another JSON value replaced by that value. */
function unquoted(text: string): string {
  const decode = (value: Json | undefined): Json | undefined =>
    typeof value === "string" && !nestsTooDeep(value) ? (tryParseJson(value) ?? value) : value;
  return stringifyJson(
    Object.fromEntries(Object.entries(tryParseJson(text) ?? {}).map(([key, value]) => [key, decode(value)])),
  );
}

export const argumentsSchema = callRule("arguments-schema", (call, trial, index) => {
  const namesakes = trial.tools.filter(({ name }) => name === call.name);
  // Tools of different namespaces can have one name, and then the schema is in doubt.
  const schema = namesakes.length === 1 ? namesakes[0]?.parameters : undefined;
  if (!schema || !isObject(tryParseJson(call.arguments)) || isCut(trial, index)) return undefined;
  const problem = violation(schema, call.arguments);
  if (!problem) return undefined;
  const written = writtenCall(trial, call, index);
  const layer = !written ? "unknown" : violation(schema, written.arguments) ? "model" : "server";
  const coerced = layer !== "model" && !violation(schema, unquoted(call.arguments));
  const message = `The call to ${call.name} breaks its schema: ${problem}.${coerced ? " Without its quotes the value would fit." : ""}`;
  return blamed(layer, message, trial, index, call.arguments);
});

export const argumentsAltered: Rule = {
  id: "arguments-altered",
  check(trial) {
    const reply = judgedReply(trial);
    const { reference, reading, attempt } = trial;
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
    const message = `A string is not as the model wrote it: ${describe(differences)}.`;
    return [{ ...fault("server", message, MINIMIZE_AND_BISECT), evidence: { differences, offset } }];
  },
};

export const unknownTool = callRule("unknown-tool", (call, trial, index) => {
  const declared = (name: string): boolean => trial.tools.some((tool) => tool.name === name);
  // With a marker stuck to a declared name, it is a marker-leak.
  if (declared(call.name) || declared(withoutMarkers(call.name)) || (isCut(trial, index) && !call.arguments))
    return undefined;
  const written = trial.reading?.reply.calls[index];
  const layer =
    written?.name === call.name ? "model" : written && declared(written.name) ? "server" : "unknown";
  const next =
    layer === "model" ? "The model made the name up. Check that the prompt lists the tools." : undefined;
  return blamed(
    layer,
    `The reply calls ${call.name || "a tool with no name"}, which the request does not declare.`,
    trial,
    index,
    call.name,
    next,
  );
});
