// What a running llama-server tells: alone, as a router, or behind llama-swap.
import { type HttpClient, jsonBody } from "../../../util/http.js";
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import { asSize, asText, listModels, listModelsOf, MODELS_PATH, readState } from "../../model-list.js";
import type { RunningSupport, ServedModel, ServerReport } from "../../running.js";
import { llamaFlags } from "../flags.js";
import { isProps, LlamaClient } from "../server/client.js";
import { inspectSwap } from "./swap.js";

const TITLE = "llama-server";
const ROUTER_STATES: Record<string, ServedModel["state"]> = {
  loaded: "loaded",
  sleeping: "loaded",
  loading: "loading",
};

const readProps = (props: JsonObject): Partial<ServedModel> => ({
  contextSize: asSize(asObject(props.default_generation_settings).n_ctx),
  template: asText(props.chat_template_tool_use) ?? asText(props.chat_template),
  modelFile: asText(props.model_path),
  version: asText(props.build_info),
});

const readEntry = ({ id, aliases, meta }: JsonObject): ServedModel => ({
  id: asString(id),
  aliases: asArray(aliases).map(asString),
  trainedContext: asSize(asObject(meta).n_ctx_train),
});

function readRouterEntry(entry: JsonObject): ServedModel {
  const { value, args } = asObject(entry.status);
  const reportedCommand = asArray(args).map(asString);
  const state = ROUTER_STATES[asString(value)] ?? "not-loaded";
  const innerPort = Number(llamaFlags.value(reportedCommand, "--port")) || undefined;
  return { ...readEntry(entry), state, reportedCommand, innerPort };
}

async function inspect(client: HttpClient): Promise<ServerReport | undefined> {
  const swap = await inspectSwap(client);
  if (swap) return swap;
  const answer = await client.get("/props?autoload=false");
  const props = jsonBody(answer);
  if (!props || !isProps(props)) {
    // Its list of models needs no key, and it signs every answer.
    const isSigned = (await client.get(MODELS_PATH)).response?.headers.server === "llama.cpp";
    const isOwn = isSigned || (await listModelsOf(client, "llamacpp")).length > 0;
    const state = readState(answer);
    return isOwn && state !== "ready" ? { title: TITLE, role: "server", state, models: [] } : undefined;
  }
  const entries = await listModels(client);
  const report = { state: "ready", version: asText(props.build_info) } as const;
  if (props.role === "router")
    return { ...report, title: `${TITLE}'s router`, role: "router", models: entries.map(readRouterEntry) };
  const model = { ...readEntry(entries[0] ?? { id: "default" }), ...readProps(props) };
  return {
    ...report,
    title: TITLE,
    role: "server",
    models: [{ ...model, state: "loaded" }],
    ignoresModelName: true,
  };
}

export const runningLlamaCpp: RunningSupport = {
  // The second is the default that newer builds announce.
  usualPorts: [8080, 9931],
  inspect,

  async inspectModel({ url, options }, model, { role }) {
    // llama-swap would load any other model that is asked about.
    if (role === "server" || model.state !== "loaded") return model;
    const client = new LlamaClient(url, options);
    const props = await (role === "router" ? client.props(model.id) : client.swapped(model.id).props());
    return props && isProps(props) ? { ...model, ...readProps(props) } : model;
  },

  loadLocal: async () => (await import("./local.js")).localLlamaCpp,
};
