// Whether a call stands in the request already. The model may then only be showing it.
import type { RuleContext } from "../../assert/rule-context.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, isObject, type Json } from "../../util/json.js";
import { CallSearch } from "./call-search.js";
import { isSameCall } from "./decision.js";
import { findFinalCalls } from "./stray-call.js";

/** The fields of any API whose text a model can get to see. */
const PROMPT_FIELDS = [
  ...["messages", "input", "system", "instructions", "prompt", "documents"],
  ...["tools", "functions", "response_format", "output_config", "text", "format"],
  ...["chat_template", "chat_template_kwargs"],
];

interface RequestText {
  text: string;
  isModels: boolean;
}

/** Every string, wherever the API puts it. Parts of text are also given joined, as the model sees them. */
function* listTexts(value: Json | undefined, inModelsTurn = false): Generator<RequestText> {
  const { role, type } = asObject(value);
  const isModels = inModelsTurn || role === "assistant" || type === "reasoning";
  if (typeof value === "string") yield { text: value, isModels };
  if (isObject(value)) for (const inner of Object.values(value)) yield* listTexts(inner, isModels);
  if (!Array.isArray(value)) return;
  for (const inner of value) yield* listTexts(inner, isModels);
  const parts = value.map((part) => asString(asObject(part).text)).filter(Boolean);
  if (parts.length > 1) yield { text: parts.join(""), isModels };
}

/** Whether this text of the model's is from a turn in which it made the call, even if the server missed that call. */
function isOwnCall(text: string, call: ToolCall, context: RuleContext): boolean {
  return context.history.some(({ role, text: said, reasoning, calls }) => {
    if (role !== "assistant" || !(said.includes(text) || reasoning.includes(text))) return false;
    const made = calls.length > 0 ? calls : findFinalCalls(said.trim() ? said : reasoning, context)?.calls;
    return made?.some((each) => isSameCall(each, call));
  });
}

export function isQuotedFromRequest(call: ToolCall, context: RuleContext): boolean {
  const { subject, formats, format } = context;
  const search = new CallSearch(call, format ? [format, ...formats.formats] : formats.formats);
  const request = subject.native ?? subject.request;
  for (const { text, isModels } of listTexts(PROMPT_FIELDS.map((field) => request[field] ?? null)))
    if (search.isIn(text) && !(isModels && isOwnCall(text, call, context))) return true;
  return false;
}
