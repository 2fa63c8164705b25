// Requests of Anthropic's Messages API, in the shape of the chat API.
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from "../../model/json.js";
import { quote } from "../../model/quote.js";
import { withoutAbsent } from "../../model/request.js";
import type { Loss } from "../dialect.js";

const DEFAULT_THINKING_BUDGET = 10_000;

const blocksOf = (content: Json | undefined, ...types: string[]): JsonObject[] =>
  asArray(content)
    .map(asObject)
    .filter(({ type }) => types.includes(asString(type)));

const textsOf = (content: Json | undefined): string[] =>
  typeof content === "string" ? [content] : blocksOf(content, "text").map(({ text }) => asString(text));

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

const textOfResult = ({ content }: JsonObject): string => textsOf(content).join("");

const partsOfResult = (result: JsonObject): Json =>
  blocksOf(result.content, "image").length > 0
    ? blocksOf(result.content, "text", "image").map(partOf)
    : textOfResult(result);

/** One turn holds a message, the results of tools, or both. */
function split(
  { role, content }: JsonObject,
  contentOf: (result: JsonObject) => Json,
): { said: JsonObject[]; results: JsonObject[] } {
  if (!Array.isArray(content)) return { said: [{ role, content }], results: [] };
  const parts = blocksOf(content, "text", "image").map(partOf);
  const reasoning = blocksOf(content, "thinking")
    .map(({ thinking }) => asString(thinking))
    .join("");
  const calls = blocksOf(content, "tool_use").map(({ id, name, input = {} }) => ({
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
    results: blocksOf(content, "tool_result").map((result) => ({
      role: "tool",
      tool_call_id: result.tool_use_id,
      content: contentOf(result),
    })),
  };
}

const turnsOf = ({ messages }: JsonObject): JsonObject[] => asArray(messages).map(asObject);

function converted(request: JsonObject, messages: JsonObject[], choices: JsonObject): JsonObject {
  const { model, system, tools, stop_sequences, max_tokens, temperature, top_p, top_k, stream } = request;
  const thinking = asObject(request.thinking);
  const instructions = { role: "system", content: textsOf(system).map(unstamped).join("") };
  const functions = asArray(tools)
    .map(asObject)
    .map(({ name, description = "", input_schema = {} }) => ({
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
  const messages = turnsOf(request)
    .map((turn) => split(turn, partsOfResult))
    .flatMap(({ said, results }) => [...results, ...said]);
  return converted(request, messages, {
    tool_choice:
      type === "tool" ? { type: "function", function: { name } } : type === "any" ? "required" : type,
    parallel_tool_calls: disable_parallel_tool_use === true ? false : undefined,
    response_format: schema && { type: "json_schema", json_schema: { schema } },
  });
}

export function toChat(request: JsonObject): JsonObject {
  const { type } = asObject(request.tool_choice);
  const messages = turnsOf(request)
    .map((turn) => split(turn, textOfResult))
    .flatMap(({ said, results }) => [...said, ...results]);
  return converted(request, messages, {
    tool_choice: type === "any" || type === "tool" ? "required" : type === "auto" ? type : undefined,
  });
}

export function losses(request: JsonObject): Loss[] {
  const first = (loss: Omit<Loss, "at">, find: (content: Json | undefined) => Json | undefined): Loss[] =>
    turnsOf(request)
      .flatMap(({ content }, index) => {
        const block = find(content);
        return block ? [{ block, index }] : [];
      })
      .slice(0, 1)
      .map(({ block, index }) => ({ ...loss, at: quote(`native.messages[${index}]`, stringifyJson(block)) }));
  const resultsIn = (content: Json | undefined): JsonObject[] => blocksOf(content, "tool_result");
  const inResults = (content: Json | undefined, type: string): JsonObject | undefined =>
    resultsIn(content).flatMap((result) => blocksOf(result.content, type))[0];
  return [
    ...first(
      {
        what: "puts the text that follows a tool_result before it, between the call and its result",
        reorders: true,
        showsIn: hasResultAfterUser,
      },
      (content) => resultsIn(content)[0] && blocksOf(content, "text")[0],
    ),
    ...first(
      { what: "leaves documents out", showsIn: (converted) => !keepsDocuments(request, converted) },
      (content) => blocksOf(content, "document")[0] ?? inResults(content, "document"),
    ),
    ...first(
      {
        what: "leaves out an image in a tool_result",
        ofMedia: true,
        showsIn: (converted) => countImages(converted) < countImages(meaning(request)),
      },
      (content) => inResults(content, "image"),
    ),
  ];
}

const hasResultAfterUser = (chat: JsonObject): boolean =>
  turnsOf(chat).some(({ role }, index, turns) => role === "tool" && turns[index - 1]?.role === "user");

const countImages = (chat: JsonObject): number =>
  turnsOf(chat).flatMap(({ content }) => blocksOf(content, "image_url")).length;

function keepsDocuments(request: JsonObject, converted: JsonObject): boolean {
  const kept = stringifyJson(converted);
  return turnsOf(request)
    .flatMap(({ content }) => [content, ...blocksOf(content, "tool_result").map((result) => result.content)])
    .flatMap((content) => blocksOf(content, "document"))
    .map(({ source }) => asString(asObject(source).data ?? asObject(source).url))
    .every((data) => data !== "" && kept.includes(stringifyJson(data).slice(1, -1)));
}
