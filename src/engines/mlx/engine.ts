// mlx_lm.server, the server of Apple's mlx-lm.
import { defineEngine } from "../generic.js";
import { sortFlags } from "./command.js";
import { isOwnError } from "./errors.js";
import { fetchModelIds, readVersion, recognises } from "./recognition.js";
import { mlxTraits } from "./traits.js";

export const mlxEngine = defineEngine({
  traits: mlxTraits,
  recognises,
  wroteError: isOwnError,
  detect: async (client) => (await fetchModelIds(client)) !== undefined,
  describe: (_facts, { envelope }) => ({
    name: mlxTraits.id,
    version: readVersion(envelope?.system_fingerprint),
  }),
  replay: {
    option: "mlx",
    flag: "mlx",
    takes: "a Python interpreter",
    placeholder: "PYTHON",
    help: "Replay raw output on the mlx_lm.server that this Python has. Its own flags go after --",
    runs: "mlx_lm.server",
    sortFlags,
    load: async (jobs) => (await import("./puppet/target.js")).shareServers(jobs),
  },
});
