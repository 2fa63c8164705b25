// What a running vLLM tells. It shows neither its template nor its parsers.
import { asText, fetchState, listModelsOf, toServedModel } from "../../model-list.js";
import type { RunningSupport, ServedModel } from "../../running.js";
import { fetchVersion } from "../facts.js";

export const runningVllm: RunningSupport = {
  usualPorts: [8000],

  async inspect(client) {
    const [entries, state] = [await listModelsOf(client, "vllm"), await fetchState(client)];
    if (entries.length === 0 && state !== "key-refused") return undefined;
    // Its key guards the list of models, but not the version.
    const version = await fetchVersion(client);
    if (entries.length === 0 && version === undefined) return undefined;
    // Its adapters follow the one model that it serves, and share that model's context.
    const { contextSize } = toServedModel(entries[0] ?? {});
    const models = entries.map(
      (entry): ServedModel => ({
        ...toServedModel(entry),
        state: "loaded",
        contextSize,
        modelFile: asText(entry.root),
      }),
    );
    return { title: "vLLM", role: "server", state, version, models };
  },

  loadLocal: async () => (await import("./local.js")).localVllm,
};
