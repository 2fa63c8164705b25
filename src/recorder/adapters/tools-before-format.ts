// With a response format, a server's grammar allows no call. So a turn is first asked for without the format, and
// once more without the tools if it then turns out to be an answer that does not fit.

import { DIALECTS } from "../../apis/dialects.js";
import { withTools } from "../../apis/request-shape.js";
import { SHAPES } from "../../apis/shapes.js";
import { readAnswerFormat } from "../../assert/answer-format.js";
import { violation } from "../../assert/schemas.js";
import { type Change, defineChange } from "../../core/adapters.js";
import { parseWithinLimit } from "../../core/nesting.js";
import type { Reply } from "../../core/reply.js";
import { type Api, declaredTools, readToolChoice } from "../../core/request.js";
import { isObject, type JsonObject } from "../../util/json.js";
import { type Adapted, unchanged } from "./turns.js";

const formatHeld = defineChange(
  "tools-before-format",
  "format-held",
  () => "Left the response format out, so that the model can call a tool.",
);
const askedAgain = defineChange(
  "tools-before-format",
  "asked-again",
  () => "Asked again with the response format and without tools, since the model made no call.",
);

export const isFormatHeld = ({ code }: Change): boolean => code === formatHeld({}).code;

export function hasToolsAndFormat(api: Api, request: JsonObject): boolean {
  const chat = DIALECTS[api].meaning(request);
  const mayCall = declaredTools(chat).length > 0 && readToolChoice(chat).mode !== "none";
  return mayCall && readAnswerFormat(chat) !== undefined;
}

export const askForCalls = (api: Api, request: JsonObject): Adapted =>
  hasToolsAndFormat(api, request)
    ? { request: SHAPES[api].withoutFormat(request), changes: [formatHeld({})] }
    : unchanged(request);

export const askForAnswer = (request: JsonObject): Adapted => ({
  request: withTools(request, []),
  changes: [askedAgain({})],
});

/** Whether the reply is a finished answer that is not in the format which the client asked for. */
export function missesFormat(
  api: Api,
  clientRequest: JsonObject,
  { calls, content, finishReason }: Reply,
): boolean {
  const format = readAnswerFormat(DIALECTS[api].meaning(clientRequest));
  if (!format || calls.length > 0 || finishReason !== "stop") return false;
  const answer = parseWithinLimit(content);
  if (answer === undefined) return true;
  return format.schema ? violation(format.schema, content, "answer") !== undefined : !isObject(answer);
}
