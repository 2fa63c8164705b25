// llama.cpp's llama-server: alone, as a router, or behind llama-swap.

import { bodyText } from "../../apis/body.js";
import { DIALECTS, dialectOfExchange } from "../../apis/dialects.js";
import type { ServerFacts, SideEvidence, WireExchange } from "../../core/exchange.js";
import type { HttpClient } from "../../util/http.js";
import { asObject, asString } from "../../util/json.js";
import type { DescriptionContext, Engine, ServerDescription } from "../engine.js";
import { toChat } from "./chat-conversion.js";
import { isOwnError } from "./errors.js";
import { confirmedPrompt, renderAndCount } from "./evidence/rendering.js";
import { readVerbose } from "./evidence/verbose-field.js";
import { lacksVision } from "./model-limits.js";
import { sortUserFlags } from "./puppet/user-flags.js";
import { runningLlamaCpp } from "./running/inspect.js";
import { isProps, LlamaClient } from "./server/client.js";
import { detectDeployment, fetchLoadedProps } from "./server/deployment.js";
import { llamaCppTraits } from "./traits.js";

/** Inside a JSON string the quotes would be escaped, so a model's text cannot look like these. */
const VERBOSE_FIELD = /"__verbose"\s*:/;
const TIMINGS_FIELD = /"timings"\s*:\s*\{[^{}]*"predicted_(?:n|ms)"/;
const LOG_SIGN = /^(?!\s*[{#<])(?:[^\n]*\n)*?.{0,60}?\b(?:(?:srv|slot) +[\w()]+: |llama_model_loader: )/;

const asLlama = ({ url, options }: HttpClient): LlamaClient => new LlamaClient(url, options);

function recognises(exchange: WireExchange & SideEvidence): boolean {
  const { server, prompt, raw, response } = exchange;
  // Recordings that name no engine are from a time when only this one gave such evidence.
  if (server?.args || isProps(server?.props) || raw || prompt !== undefined) return true;
  if (!response) return false;
  if (response.headers.server === "llama.cpp") return true;
  const text = bodyText(response) ?? "";
  if (VERBOSE_FIELD.test(text) || TIMINGS_FIELD.test(text)) return true;
  if (response.status === 200 && !text.includes("error")) return false;
  const { failure } = dialectOfExchange(exchange).decodeReply(exchange, {}).attempt;
  return failure !== undefined && isOwnError(failure.message);
}

function describe(
  facts: ServerFacts | undefined,
  { withTools, envelope }: DescriptionContext,
): ServerDescription {
  const { build_info, chat_template, chat_template_tool_use, default_generation_settings } =
    facts?.props ?? {};
  const { n_ctx } = asObject(default_generation_settings);
  // Of a server that we did not start, `__verbose` may still show the one flag that moves text.
  const { reasoning_format } = asObject(asObject(envelope?.__verbose).generation_settings);
  const shownSettings = reasoning_format === "none" ? ["--reasoning-format", "none"] : undefined;
  return {
    name: llamaCppTraits.id,
    version: asString(build_info) || undefined,
    template: asString((withTools && chat_template_tool_use) || chat_template) || undefined,
    contextSize: typeof n_ctx === "number" ? n_ctx : undefined,
    settings: facts?.args ?? shownSettings,
  };
}

// What only recording or reading a log needs is loaded when it is used.
export const llamaCppEngine = {
  traits: llamaCppTraits,
  recognises,
  wroteError: isOwnError,
  describe,

  running: runningLlamaCpp,
  loadPlaces: async () => (await import("./places/support.js")).llamaCppPlaces,
  loadPrograms: async () => (await import("./set-up/program.js")).llamaServerSupport,
  replay: {
    option: "llamaServer",
    flag: "llama-server",
    takes: "a binary or a command",
    placeholder: "BIN",
    help: "Replay raw output on this binary or wrapper command, with no model. LABEL=BIN names the column. Its own flags go after --",
    runs: "a puppet",
    bundleFiles: ["puppet.gguf", "request.json", "request-whole.json", "command.txt", "server.log"],
    sortFlags: sortUserFlags,
    load: async (jobs) => (await import("./puppet/target.js")).shareServers(jobs),
  },

  loadTestWriter: () => import("./puppet/cpp-test.js"),
  lacksVision,

  async detect(client) {
    const { kind } = await detectDeployment(asLlama(client));
    return kind === "locked" || kind === "unavailable" ? undefined : kind !== "other";
  },

  explainMissingOutput: (api) =>
    api === "chat"
      ? "such a file has it only for whole replies of a server run with --verbose"
      : "this API never carries it. Record with conform record -- llama-server ARGS",

  connect: async (url, capture, options) => (await import("./upstream.js")).connect(url, capture, options),
  isBehind: async (command, signal) =>
    (await import("./server/launch.js")).startsLlamaServer(command, signal),
  launch: async (command, port, options) => (await import("./upstream.js")).launch(command, port, options),

  async fetchFacts(client, model) {
    const props = await fetchLoadedProps(asLlama(client), model);
    return props && { props };
  },

  async renderPrompt(client, api, request) {
    if (api === "chat") {
      const prompt = await asLlama(client).prompt(request);
      return () => prompt;
    }
    // For the other APIs, we can only imitate the chat request that the server renders.
    const rendering = await renderAndCount(asLlama(client), toChat(api, request));
    return (promptTokens) => confirmedPrompt(rendering, promptTokens);
  },

  readReply(api, transfer) {
    if (!transfer.response || !VERBOSE_FIELD.test(bodyText(transfer.response) ?? "")) return undefined;
    const { attempt, envelope } = DIALECTS[api].decodeReply(transfer, {});
    const { prompt, raw } = readVerbose(envelope, attempt.mode === "streamed");
    return { prompt, raw };
  },

  log: {
    sign: LOG_SIGN,
    async *readExchanges(file, warn, onDamage) {
      yield* (await import("./log/import.js")).readServerLog(file, warn, onDamage);
    },
    findOutputs: async (exchanges, search) =>
      (await import("./log/search.js")).findOutputs(exchanges, search),
  },
} satisfies Engine<"llamaServer">;
