// LiteLLM's gateway. Its /health calls every model that it has, so that is never asked.
import { bodyText } from "../../apis/body.js";
import { displayUrl, type HttpClient } from "../../util/http.js";
import { asObject, asString, type JsonObject } from "../../util/json.js";
import { isThisMachine } from "../../util/this-machine.js";
import { defineEngine, genericTraits } from "../generic.js";
import { fetchObjects, listModels, MODELS_PATH, readState } from "../model-list.js";
import type { ServedModel, ServerState } from "../running.js";
import { advice } from "./advice.js";

const TITLE = "LiteLLM";
const CHAT_MODES = ["", "chat", "completion", "responses"];

/** These providers have a default address on the gateway's own machine. */
const LOCAL_PROVIDER = /^(?:ollama|ollama_chat|llamafile)\//;

async function isLiteLlm(client: HttpClient): Promise<boolean> {
  const { response } = await client.get("/health/liveliness");
  return response?.status === 200 && (bodyText(response) ?? "").includes("I'm alive");
}

/** Without a database, it answers a missing key with 500, and a wrong one with 400. */
async function fetchState(client: HttpClient): Promise<ServerState> {
  const answer = await client.get(MODELS_PATH);
  return [400, 500].includes(answer.response?.status ?? 0) ? "key-refused" : readState(answer);
}

function readAddress({ litellm_params }: JsonObject): URL | undefined {
  const address = asString(asObject(litellm_params).api_base);
  return URL.canParse(address) ? new URL(address) : undefined;
}

function isRemote(deployment: JsonObject): boolean {
  const url = readAddress(deployment);
  return url
    ? !isThisMachine(url)
    : !LOCAL_PROVIDER.test(asString(asObject(deployment.litellm_params).model));
}

/** One name may have several deployments. Where the key may not see them, any of them may be a paid service. */
function toModels(id: string, all: JsonObject[]): ServedModel[] {
  const deployments = all.filter(({ model_name }) => model_name === id);
  if (deployments.some(({ model_info }) => !CHAT_MODES.includes(asString(asObject(model_info).mode))))
    return [];
  const url = deployments.length === 1 ? readAddress(deployments[0] ?? {}) : undefined;
  return [
    {
      id,
      isRemote: deployments.length === 0 || deployments.some(isRemote),
      forwardsTo: url && displayUrl(url),
    },
  ];
}

export const liteLlmEngine = defineEngine({
  traits: { ...genericTraits, id: "litellm", title: TITLE, advice },
  recognises: ({ response }) => response?.headers["x-litellm-call-id"] !== undefined,
  wrappedError: (message) => /\blitellm\.\w+Error: /.test(message),
  loadPlaces: async () => (await import("./places.js")).liteLlmPlaces,
  running: {
    usualPorts: [4000],
    async inspect(client) {
      if (!(await isLiteLlm(client))) return undefined;
      const deployments = await fetchObjects(client, "/v1/model/info", "data");
      const models = (await listModels(client)).flatMap(({ id }) => toModels(asString(id), deployments));
      return { title: TITLE, role: "gateway", state: await fetchState(client), models };
    },
  },
});
