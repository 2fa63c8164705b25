// Requests of Anthropic's Messages API, in the shape of the chat API.

import { withoutAbsent } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  type Json,
  type JsonObject,
  objectsIn,
  stringifyJson,
} from "../../util/json.js";
import { appendToParts, hasAnyOf, type RequestEdits, replaceImages } from "../request-edits.js";

const DEFAULT_THINKING_BUDGET = 10_000;

export const findBlocks = (content: Json | undefined, ...types: string[]): JsonObject[] =>
  objectsIn(content).filter(({ type }) => types.includes(asString(type)));

const textsOf = (content: Json | undefined): string[] =>
  typeof content === "string" ? [content] : findBlocks(content, "text").map(({ text }) => asString(text));

/** Claude Code stamps each request anew. The server levels the stamp, to keep its prompt cache. */
const unstamped = (text: string): string =>
  text.replace(/^(x-anthropic-billing-header:.*?cch=)\w{5};/, "$1fffff;");

function partOf({ type, text, source }: JsonObject): JsonObject {
  if (type === "text") return { type, text };
  const { url, media_type, data } = asObject(source);
  return {
    type: "image_url",
    image_url: { url: url ?? `data:${asString(media_type)};base64,${asString(data)}` },
  };
}

export const joinResultText = ({ content }: JsonObject): string => textsOf(content).join("");

const partsOfResult = (result: JsonObject): Json =>
  findBlocks(result.content, "image").length > 0
    ? findBlocks(result.content, "text", "image").map(partOf)
    : joinResultText(result);

/** One turn holds a message, the results of tools, or both. */
export function splitTurn(
  { role, content }: JsonObject,
  contentOf: (result: JsonObject) => Json,
): { said: JsonObject[]; results: JsonObject[] } {
  if (!Array.isArray(content)) return { said: [{ role, content }], results: [] };
  const parts = findBlocks(content, "text", "image").map(partOf);
  const reasoning = findBlocks(content, "thinking")
    .map(({ thinking }) => asString(thinking))
    .join("");
  const calls = findBlocks(content, "tool_use").map(({ id, name, input = {} }) => ({
    id,
    type: "function",
    function: { name, arguments: stringifyJson(input) },
  }));
  const message = withoutAbsent({
    role,
    content: parts.length > 0 ? parts : "",
    tool_calls: calls.length > 0 ? calls : undefined,
    reasoning_content: reasoning || undefined,
  });
  return {
    said: parts.length > 0 || calls.length > 0 || reasoning ? [message] : [],
    results: findBlocks(content, "tool_result").map((result) => ({
      role: "tool",
      tool_call_id: result.tool_use_id,
      content: contentOf(result),
    })),
  };
}

export const listTurns = ({ messages }: JsonObject): JsonObject[] => objectsIn(messages);

export function buildChatRequest(
  request: JsonObject,
  messages: JsonObject[],
  choices: JsonObject,
): JsonObject {
  const { model, system, tools, stop_sequences, max_tokens, temperature, top_p, top_k, stream } = request;
  const thinking = asObject(request.thinking);
  const instructions = { role: "system", content: textsOf(system).map(unstamped).join("") };
  const functions = objectsIn(tools).map(({ name, description = "", input_schema = {} }) => ({
    type: "function",
    function: { name: asString(name), description, parameters: input_schema },
  }));
  return withoutAbsent({
    model,
    messages: system === undefined || system === null ? messages : [instructions, ...messages],
    tools: tools && functions,
    ...choices,
    stop: stop_sequences,
    ...{ max_tokens, temperature, top_p, top_k, stream },
    chat_template_kwargs: request.chat_template_kwargs,
    thinking_budget_tokens:
      thinking.type === "enabled" ? (thinking.budget_tokens ?? DEFAULT_THINKING_BUDGET) : undefined,
  });
}

export function meaning(request: JsonObject): JsonObject {
  const { type, name, disable_parallel_tool_use } = asObject(request.tool_choice);
  const { schema } = asObject(asObject(request.output_config).format ?? request.output_format);
  const messages = listTurns(request)
    .map((turn) => splitTurn(turn, partsOfResult))
    .flatMap(({ said, results }) => [...results, ...said]);
  return buildChatRequest(request, messages, {
    tool_choice:
      type === "tool" ? { type: "function", function: { name } } : type === "any" ? "required" : type,
    parallel_tool_calls: disable_parallel_tool_use === true ? false : undefined,
    response_format: schema && { type: "json_schema", json_schema: { schema } },
  });
}

export const messagesEdits: RequestEdits = {
  // Not `thinking`: its budget counts a model's tokens, and the puppet needs many more.
  promptFields: ["system", "stop_sequences", "output_config"],
  turnsField: "messages",
  tokenLimitField: "max_tokens",
  withoutMedia: (turn) => replaceImages(turn, "image", "text"),
  withTextAppended(turn, text, marks = {}) {
    // A server may render a turn's results after its text.
    const blocks = asArray(turn.content);
    const at = blocks.findLastIndex((block) => asObject(block).type === "tool_result");
    if (at < 0) return { ...turn, content: appendToParts(turn.content, "text", text, marks) };
    // The API has a result's marks on the result itself.
    const result = asObject(blocks[at]);
    const [outer, inner] = hasAnyOf(result, marks) ? [{}, marks] : [marks, {}];
    const longer = { ...result, content: appendToParts(result.content, "text", text, inner), ...outer };
    return { ...turn, content: blocks.with(at, longer) };
  },
};
