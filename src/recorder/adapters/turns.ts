// What the adapters share: their result, and the conversation of a request in any API.
import { DIALECTS } from "../../apis/dialects.js";
import type { Change } from "../../core/adapters.js";
import type { Api } from "../../core/request.js";
import { type JsonObject, objectsIn } from "../../util/json.js";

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
