// A serving vLLM. The folder `puppet` has the replay on its render server.

import { bodyText } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import type { WireExchange } from "../../core/exchange.js";
import { asString } from "../../util/json.js";
import type { Engine } from "../engine.js";
import { sortReplayFlags } from "../parser-flags.js";
import { proposeContextFlag } from "../places.js";
import { findServeCommand, vllmFlags } from "./command.js";
import { explainMissingOutput, fetchFacts, fetchModels, fetchVersion } from "./facts.js";
import { VLLM_PASSED_FLAGS } from "./parsers.js";
import { runningVllm } from "./running/inspect.js";
import { rawOutputRequest, readShownTokens } from "./token-fields.js";
import { isOwnError, vllmTraits } from "./traits.js";

/** Inside a JSON string the quotes would be escaped, so a model's text cannot look like these. */
const OWN_FIELD = /"system_fingerprint"\s*:\s*"vllm-|"kv_transfer_params"\s*:/;
const VERSION_IN_FINGERPRINT = /^vllm-(\d[^-]*)/;

function recognises(exchange: WireExchange): boolean {
  const { response } = exchange;
  if (!response) return false;
  if (response.status === 200) return OWN_FIELD.test(bodyText(response) ?? "");
  const { failure } = dialectOfExchange(exchange).decodeReply(exchange, {}).attempt;
  return failure !== undefined && isOwnError(failure.message);
}

export const vllmEngine: Engine<"vllm"> = {
  traits: vllmTraits,
  recognises,
  wroteError: isOwnError,
  explainMissingOutput,
  rawOutputRequest,

  running: runningVllm,
  loadPlaces: async () => ({ syntax: vllmFlags, propose: proposeContextFlag("--max-model-len") }),
  loadPrograms: async () => (await import("./set-up/program.js")).vllmSupport,
  replay: {
    option: "vllm",
    flag: "vllm",
    takes: "a binary or a URL",
    placeholder: "BIN",
    help: "Replay raw output on this vLLM binary, or on the render server at this URL. Its own flags go after --",
    runs: "vLLM's parsers",
    bundleFiles: [
      "config.json",
      "tokenizer.json",
      "tokenizer_config.json",
      "generation_config.json",
      "request.json",
      "requests.jsonl",
      "command.txt",
      "server.log",
    ],
    sortFlags: (args) => sortReplayFlags(args, VLLM_PASSED_FLAGS),
    load: async (jobs) => (await import("./puppet/target.js")).shareServers(jobs),
  },

  async detect(client) {
    const models = await fetchModels(client);
    // Its key guards the list of models, but not the version.
    return models ? models.length > 0 : (await fetchVersion(client)) !== undefined;
  },

  describe(facts, { envelope }) {
    const { version, max_model_len } = facts?.props ?? {};
    return {
      name: vllmTraits.id,
      version: asString(version) || VERSION_IN_FINGERPRINT.exec(asString(envelope?.system_fingerprint))?.[1],
      contextSize: typeof max_model_len === "number" ? max_model_len : undefined,
    };
  },

  connect: async (url, _capture, options) => (await import("./upstream.js")).connect(url, options),
  ownsCommand: (command) => findServeCommand(command) >= 0,
  launch: async (command, _port, options) => (await import("./upstream.js")).launch(command, options),
  fetchFacts,

  /** The output is there only as ids, which take the server's tokenizer to read. */
  readReply(api, transfer) {
    const prompt = api === "chat" ? readShownTokens(transfer)?.prompt : undefined;
    return prompt === undefined ? undefined : { prompt };
  },
};
