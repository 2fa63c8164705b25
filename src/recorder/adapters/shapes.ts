// Each API's requests, as the adapters see them.
import { chatShape } from "../../apis/chat/shape.js";
import { DIALECTS } from "../../apis/dialects.js";
import { messagesShape } from "../../apis/messages/shape.js";
import { objectsIn, type RequestShape } from "../../apis/request-shape.js";
import { responsesShape } from "../../apis/responses/shape.js";
import type { Change } from "../../core/adapters.js";
import type { Api } from "../../core/request.js";
import type { JsonObject } from "../../util/json.js";

export const SHAPES: Record<Api, RequestShape> = {
  chat: chatShape,
  messages: messagesShape,
  responses: responsesShape,
};

/** Without changes, `request` is the very object that was given. */
export interface Adapted {
  request: JsonObject;
  changes: Change[];
}

export const unchanged = (request: JsonObject): Adapted => ({ request, changes: [] });

export const listTurns = (api: Api, request: JsonObject): JsonObject[] =>
  objectsIn(request[DIALECTS[api].edits.turnsField]);

export const withTurns = (api: Api, request: JsonObject, turns: JsonObject[]): JsonObject => ({
  ...request,
  [DIALECTS[api].edits.turnsField]: turns,
});
