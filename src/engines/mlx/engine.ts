// mlx_lm.server, the server of Apple's mlx-lm.
import { defineEngine } from "../generic.js";
import { asText } from "../model-list.js";
import { findServerWords, mlxFlags, sortFlags } from "./command.js";
import { isOwnError } from "./errors.js";
import { fetchModelIds, readVersion, recognises } from "./recognition.js";
import { runningMlx } from "./running/inspect.js";
import { mlxTraits, ONLY_IN_LOG } from "./traits.js";

export const mlxEngine = defineEngine({
  traits: mlxTraits,
  recognises,
  wroteError: isOwnError,
  detect: async (client) => (await fetchModelIds(client)) !== undefined,
  describe: (facts, { envelope }) => ({
    name: mlxTraits.id,
    version: readVersion(envelope?.system_fingerprint),
    template: asText(facts?.props?.chat_template),
  }),
  explainMissingOutput: () => ONLY_IN_LOG,
  connect: async (url, _capture, options) => (await import("./upstream.js")).connect(url, options),
  ownsCommand: (command) => findServerWords(command) !== undefined,
  launch: async (command, _port, options) => (await import("./upstream.js")).launch(command, options),

  running: runningMlx,
  loadPlaces: async () => ({ syntax: mlxFlags }),
  loadPrograms: async () => (await import("./set-up/program.js")).mlxSupport,
  replay: {
    option: "mlx",
    flag: "mlx",
    takes: "a Python interpreter",
    placeholder: "PYTHON",
    help: "Replay raw output on the mlx_lm.server that this Python has. Its own flags go after --",
    runs: "mlx_lm.server",
    bundleFiles: [
      "config.json",
      "tokenizer.json",
      "tokenizer_config.json",
      "model.safetensors",
      "chat_template.jinja",
      "request.json",
      "request-whole.json",
      "command.txt",
      "server.log",
    ],
    sortFlags,
    load: async (jobs) => (await import("./puppet/target.js")).shareServers(jobs),
  },
});
