// mlx_lm.server, the server of Apple's mlx-lm.
import { defineEngine } from "../generic.js";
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
});
