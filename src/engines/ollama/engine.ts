// Ollama, on its own API and on its compatible routes.

import { bodyText } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import type { WireExchange } from "../../core/exchange.js";
import { asString } from "../../util/json.js";
import type { Engine } from "../engine.js";
import { isServeCommand } from "./command.js";
import { isOwnError } from "./errors.js";
import { askRaw } from "./evidence/ask-raw.js";
import { fetchFacts, findLoaded } from "./evidence/facts.js";
import { readListedOutput } from "./evidence/listed-output.js";
import { explainMissingOutput } from "./evidence/missing.js";
import { formatOfParser } from "./parsers.js";
import { renderPrompt, showsEvidence } from "./rendering.js";
import { isOllama, runningOllama } from "./running/inspect.js";
import { ollamaTraits } from "./traits.js";
import { fetchVersion, isBefore, SHOWS_EVIDENCE_FROM } from "./version.js";

/** Inside a JSON string the quotes would be escaped, so a model's text cannot look like these. */
const OWN_FIELDS = /"system_fingerprint"\s*:\s*"fp_ollama"|"done"\s*:\s*(?:true|false)/;

function recognises(exchange: WireExchange): boolean {
  const { api, decodeReply } = dialectOfExchange(exchange);
  const { response } = exchange;
  if (api === "ollama") return true;
  if (!response) return false;
  if (response.status === 200) return OWN_FIELDS.test(bodyText(response) ?? "");
  return isOwnError(decodeReply(exchange, {}).attempt.failure?.message ?? "");
}

export const ollamaEngine: Engine<"ollama"> = {
  traits: ollamaTraits,
  recognises,
  wroteError: isOwnError,
  explainMissingOutput: (api) => explainMissingOutput(api),
  rawOutputRequest: askRaw,
  ownApi: "ollama",
  addressVariable: "OLLAMA_HOST",
  fetchFacts,

  running: runningOllama,
  loadPrograms: async () => (await import("./set-up/program.js")).ollamaSupport,
  loadPlaces: async () => (await import("./places/support.js")).ollamaPlaces,
  replay: {
    option: "ollama",
    flag: "ollama",
    takes: "a binary",
    placeholder: "BIN",
    help: "Replay raw output on this Ollama binary, with no model. --model takes the set-up of one of yours",
    runs: "Ollama",
    bundleFiles: ["puppet.gguf", "create.json", "request.json", "server.log"],
    load: async () => (await import("./puppet/target.js")).createOllamaTarget,
  },

  detect: isOllama,

  describe(facts) {
    const { version, parser, context_length } = facts?.props ?? {};
    return {
      name: ollamaTraits.id,
      version: asString(version) || undefined,
      format: formatOfParser(asString(parser)),
      contextSize: typeof context_length === "number" ? context_length : undefined,
    };
  },

  ownsCommand: isServeCommand,
  connect: async (url, capture, options) => (await import("./upstream.js")).connect(url, capture, options),
  launch: async (command, _port, options) => (await import("./upstream.js")).launch(command, options),

  async renderPrompt(client, api, request) {
    const isAble = showsEvidence(api) && !isBefore((await fetchVersion(client)) ?? "0", SHOWS_EVIDENCE_FROM);
    const isLoaded = isAble && (await findLoaded(client, asString(request.model)));
    const prompt = isLoaded ? await renderPrompt(client, api, request) : undefined;
    return () => prompt;
  },

  readReply(api, transfer) {
    const text = (transfer.response && bodyText(transfer.response)) ?? "";
    return text.includes('"logprobs"') && OWN_FIELDS.test(text) ? readListedOutput(api, transfer) : undefined;
  },
};
