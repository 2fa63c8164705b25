// How build 9222 turns a Messages or Responses request into a chat request, and what it loses on the way.
// Another build may differ, so a prompt that is rendered from this needs a check.
import {
  buildChatRequest,
  findBlocks,
  joinResultText,
  listTurns,
  meaning,
  splitTurn,
} from "../../apis/messages/request.js";
import { buildPlainChatRequest, findOtherTools } from "../../apis/responses/request.js";
import type { Loss } from "../../core/engine-traits.js";
import { quote } from "../../core/quote.js";
import { type Api, declaredTools } from "../../core/request.js";
import { asObject, asString, type Json, type JsonObject, stringifyJson } from "../../util/json.js";

export function toChat(api: Api, request: JsonObject): JsonObject {
  if (api === "messages") return convertMessages(request);
  return api === "responses" ? buildPlainChatRequest(request) : request;
}

/** Where the converted request differs from what the client meant, in what the model gets to see. */
export function findLosses(api: Api, request: JsonObject): Loss[] {
  if (api === "messages") return findMessagesLosses(request);
  return api === "responses" ? findResponsesLosses(request) : [];
}

function convertMessages(request: JsonObject): JsonObject {
  const { type } = asObject(request.tool_choice);
  const messages = listTurns(request)
    .map((turn) => splitTurn(turn, joinResultText))
    .flatMap(({ said, results }) => [...said, ...results]);
  return buildChatRequest(request, messages, {
    tool_choice: type === "any" || type === "tool" ? "required" : type === "auto" ? type : undefined,
  });
}

function findMessagesLosses(request: JsonObject): Loss[] {
  const first = (loss: Omit<Loss, "at">, find: (content: Json | undefined) => Json | undefined): Loss[] =>
    listTurns(request)
      .flatMap(({ content }, index) => {
        const block = find(content);
        return block ? [{ block, index }] : [];
      })
      .slice(0, 1)
      .map(({ block, index }) => ({ ...loss, at: quote(`native.messages[${index}]`, stringifyJson(block)) }));
  const resultsIn = (content: Json | undefined): JsonObject[] => findBlocks(content, "tool_result");
  const inResults = (content: Json | undefined, type: string): JsonObject | undefined =>
    resultsIn(content).flatMap((result) => findBlocks(result.content, type))[0];
  return [
    ...first(
      {
        code: "text-before-result",
        what: "puts the text that follows a tool_result before it, between the call and its result",
        reorders: true,
        showsIn: hasResultAfterUser,
      },
      (content) => resultsIn(content)[0] && findBlocks(content, "text")[0],
    ),
    ...first(
      {
        code: "documents",
        what: "leaves documents out",
        showsIn: (converted) => !keepsDocuments(request, converted),
      },
      (content) => findBlocks(content, "document")[0] ?? inResults(content, "document"),
    ),
    ...first(
      {
        code: "image-in-result",
        what: "leaves out an image in a tool_result",
        ofMedia: true,
        showsIn: (converted) => countImages(converted) < countImages(meaning(request)),
      },
      (content) => inResults(content, "image"),
    ),
  ];
}

const hasResultAfterUser = (chat: JsonObject): boolean =>
  listTurns(chat).some(({ role }, index, turns) => role === "tool" && turns[index - 1]?.role === "user");

const countImages = (chat: JsonObject): number =>
  listTurns(chat).flatMap(({ content }) => findBlocks(content, "image_url")).length;

function keepsDocuments(request: JsonObject, converted: JsonObject): boolean {
  const kept = stringifyJson(converted);
  return listTurns(request)
    .flatMap(({ content }) => [
      content,
      ...findBlocks(content, "tool_result").map((result) => result.content),
    ])
    .flatMap((content) => findBlocks(content, "document"))
    .map(({ source }) => asString(asObject(source).data ?? asObject(source).url))
    .every((data) => data !== "" && kept.includes(stringifyJson(data).slice(1, -1)));
}

function findResponsesLosses(request: JsonObject): Loss[] {
  const names = findOtherTools(request).map(({ name }) => asString(name));
  if (names.length === 0) return [];
  const showsIn = (converted: JsonObject): boolean => {
    // A server that keeps a namespaced tool may put the namespace before its name.
    const kept = declaredTools(converted);
    return names.some((name) => !kept.some((tool) => tool.name.endsWith(name)));
  };
  return [
    {
      code: "other-tools",
      what: "leaves out custom and namespaced tools",
      losesTools: request.tool_choice !== "none",
      at: quote("native.tools", names.join(", ")),
      showsIn,
    },
  ];
}
