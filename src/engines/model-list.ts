// `/v1/models`, which nearly every server has, and which loads nothing on any.
import { type HttpClient, jsonBody } from "../util/http.js";
import { asString, type Json, type JsonObject, objectsIn } from "../util/json.js";
import type { Transfer } from "../util/wire.js";
import type { ServedModel, ServerState } from "./running.js";

export const MODELS_PATH = "/v1/models";

export const readObjects = (answer: Transfer, field: string): JsonObject[] =>
  objectsIn(jsonBody(answer)?.[field]);

export const fetchObjects = async (client: HttpClient, path: string, field: string): Promise<JsonObject[]> =>
  readObjects(await client.get(path), field);

export const listModels = (client: HttpClient): Promise<JsonObject[]> =>
  fetchObjects(client, MODELS_PATH, "data");

export const listModelsOf = async (client: HttpClient, owner: string): Promise<JsonObject[]> =>
  (await listModels(client)).filter(({ owned_by }) => owned_by === owner);

export const asSize = (value: Json | undefined): number | undefined =>
  typeof value === "number" && value > 0 ? value : undefined;

export const asText = (value: Json | undefined): string | undefined => asString(value) || undefined;

export const toServedModel = ({ id, max_model_len }: JsonObject): ServedModel => ({
  id: asString(id),
  contextSize: asSize(max_model_len),
});

export function readState({ response }: Transfer): ServerState {
  if (response?.status === 401 || response?.status === 403) return "key-refused";
  return response?.status === 503 ? "loading" : "ready";
}

/** For a server that has been recognised by another route. */
export const fetchState = async (client: HttpClient): Promise<ServerState> =>
  readState(await client.get(MODELS_PATH));
