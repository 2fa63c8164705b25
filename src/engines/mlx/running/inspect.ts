// What a running mlx_lm.server tells: only the models that it could load, and not which one it has loaded.

import type { RunningSupport, ServedModel } from "../../running.js";
import { DEFAULT_MODEL, DEFAULT_PORT } from "../command.js";
import { fetchModelIds } from "../recognition.js";
import { mlxTraits } from "../traits.js";

/** It lists the hub's cache, and last the folder of `--model`. A request for any other model would unload that one. */
function toModels(ids: readonly string[]): ServedModel[] {
  if (ids.length === 0) return [{ id: DEFAULT_MODEL }];
  const own = ids.find((id) => id.startsWith("/"));
  return ids.map((id): ServedModel => {
    if (id === own) return { id, modelFile: id, aliases: [DEFAULT_MODEL], state: "loaded" };
    return { id, modelFile: id, state: own === undefined ? undefined : "not-loaded" };
  });
}

export const runningMlx: RunningSupport = {
  usualPorts: [DEFAULT_PORT],

  async inspect(client) {
    const ids = await fetchModelIds(client);
    return ids && { title: mlxTraits.title, role: "server", state: "ready", models: toModels(ids) };
  },

  loadLocal: async () => (await import("./local.js")).localMlx,
};
