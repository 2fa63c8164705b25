// What Ollama says of itself and of a model that is loaded. None of these calls loads one.
import type { ServerFacts } from "../../../core/exchange.js";
import { withoutAbsent } from "../../../core/request.js";
import { type HttpClient, jsonBody } from "../../../util/http.js";
import { asObject, asString, type Json, type JsonObject } from "../../../util/json.js";
import { fetchObjects } from "../../model-list.js";
import { impliedParser } from "../parsers.js";
import { fetchVersion } from "../version.js";

/** A name without a tag means `latest`. */
const fullName = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

/** Undefined for a model that is not in memory, such as one that runs in the cloud. */
export async function findLoaded(client: HttpClient, model: string): Promise<JsonObject | undefined> {
  const loaded = await fetchObjects(client, "/api/ps", "models");
  return loaded.find(({ name }) => fullName(asString(name)) === fullName(model));
}

export interface ShownModel {
  parser?: string;
  /** Such as `tools` and `thinking`. */
  capabilities?: Json;
}

/** Not every version has the parser in a field of its own, but all have it in the Modelfile. */
export async function showModel(client: HttpClient, model: string): Promise<ShownModel> {
  const { modelfile, details, capabilities } = jsonBody(await client.post("/api/show", { model })) ?? {};
  const named = /^PARSER (\S+)$/m.exec(asString(modelfile))?.[1];
  return { parser: named ?? impliedParser(asString(asObject(details).family)), capabilities };
}

export const buildFacts = (
  version: string | undefined,
  loaded?: JsonObject,
  shown?: ShownModel,
): ServerFacts => ({
  props: withoutAbsent({ version, ...shown, context_length: loaded?.context_length }),
});

export async function fetchFacts(client: HttpClient, model = ""): Promise<ServerFacts | undefined> {
  const [version, loaded] = await Promise.all([fetchVersion(client), findLoaded(client, model)]);
  return version ? buildFacts(version, loaded, loaded && (await showModel(client, model))) : undefined;
}
