// LM Studio. It answers an unknown route with 200, so only a body tells anything.
import { type HttpClient, jsonBody } from "../../util/http.js";
import { asObject, asString, type JsonObject, objectsIn } from "../../util/json.js";
import { defineEngine, genericTraits } from "../generic.js";
import { asSize, fetchObjects, fetchState } from "../model-list.js";
import type { ServedModel } from "../running.js";
import { advice } from "./advice.js";
import { classifyError } from "./errors.js";
import { lmStudioPlaces } from "./places.js";

const TITLE = "LM Studio";

const OWN_WORDS =
  /Engine protocol \w+ \w+ returned|Error rendering prompt with jinja template|Trying to keep the first \d+ tokens|tokens to keep from the initial prompt/;

const canChat = ({ type }: JsonObject): boolean => !asString(type).startsWith("embedding");

/** A model may be loaded more than once, each time under a name and with a context of its own. */
function listInstances({ key, loaded_instances, max_context_length }: JsonObject): ServedModel[] {
  const trainedContext = asSize(max_context_length);
  const instances = objectsIn(loaded_instances);
  if (instances.length === 0) return [{ id: asString(key), state: "not-loaded", trainedContext }];
  return instances.map(({ id, config }) => ({
    id: asString(id),
    aliases: instances.length === 1 ? [asString(key)] : [],
    state: "loaded",
    contextSize: asSize(asObject(config).context_length),
    trainedContext,
  }));
}

/** As versions before 0.4 list it. */
const readOlderEntry = ({
  id,
  state,
  loaded_context_length,
  max_context_length,
}: JsonObject): ServedModel => ({
  id: asString(id),
  state: state === "loaded" ? "loaded" : "not-loaded",
  contextSize: asSize(loaded_context_length),
  trainedContext: asSize(max_context_length),
});

async function listOwnModels(client: HttpClient): Promise<ServedModel[]> {
  const entries = await fetchObjects(client, "/api/v1/models", "models");
  if (entries.length > 0) return entries.filter(canChat).flatMap(listInstances);
  return (await fetchObjects(client, "/api/v0/models", "data")).filter(canChat).map(readOlderEntry);
}

export const lmStudioEngine = defineEngine({
  traits: { ...genericTraits, id: "lm-studio", title: TITLE, advice, classifyError },
  wrappedError: (message) => OWN_WORDS.test(message),
  loadPlaces: async () => lmStudioPlaces,
  running: {
    usualPorts: [1234],
    findApp: () => TITLE,
    async inspect(client) {
      if (jsonBody(await client.get("/lmstudio-greeting"))?.lmstudio !== true) return undefined;
      return {
        title: TITLE,
        role: "server",
        state: await fetchState(client),
        models: await listOwnModels(client),
      };
    },
  },
});
