// What each server tells of itself, and that asking costs it nothing.
import { afterAll, expect, it } from "vitest";
import { inspectModel, inspectServer } from "../../../src/engines/inspect.ts";
import { cleanUp } from "../../support/cli.js";
import { listing, lmStudio, REFUSAL, serveRoutes, status } from "./servers.js";

afterAll(cleanUp);

/** These load a model, or make one generate, on some server. */
const HARMFUL = /^\/health$|^\/health_generate|completions|generate|model=idle|upstream\/idle/;
const PROPS = { chat_template: "T", model_path: "m.gguf", default_generation_settings: { n_ctx: 2048 } };
const BLOB = `/store/blobs/sha256-${"a".repeat(64)}`;
const LOADED = { state: "loaded", contextSize: 2048, template: "T", modelFile: "m.gguf" };

async function inspect(routes) {
  const { url, heard } = await serveRoutes(routes);
  const { server, showsApi } = await inspectServer(new URL(url));
  const models = await Promise.all(server.models.map((model) => inspectModel(server, model)));
  expect(heard.filter(({ path }) => HARMFUL.test(path))).toEqual([]);
  return { ...server, models, showsApi };
}

const deployment = (model_name, api_base, mode) => ({
  model_name,
  litellm_params: { api_base },
  model_info: { mode },
});

it.each([
  ["llama-server", { ...listing(["m"]), "/props": PROPS }, [{ id: "m", ...LOADED }]],
  [
    "llama-server's router",
    {
      "/props": { role: "router" },
      "/props&model=busy": PROPS,
      "/v1/models": {
        data: [
          { id: "busy", status: { value: "loaded", args: ["llama-server", "--port", "5"] } },
          { id: "idle", status: { value: "unloaded" } },
        ],
      },
    },
    [
      { id: "busy", innerPort: 5, ...LOADED },
      { id: "idle", state: "not-loaded" },
    ],
  ],
  [
    "llama-swap",
    {
      ...listing(["busy", "idle"], { owned_by: "llama-swap" }),
      "/running": { running: [{ model: "busy", state: "ready", cmd: "# old\nserve --port 5" }] },
      "/upstream/busy/props": PROPS,
    },
    [
      { id: "busy", reportedCommand: ["serve", "--port", "5"], ...LOADED },
      { id: "idle", state: "not-loaded" },
    ],
  ],
  [
    "Ollama",
    {
      "/": "Ollama is running",
      "/api/version": { version: "0.24.0" },
      "/api/tags": {
        models: [
          { name: "m:latest" },
          { name: "big:cloud", remote_host: "https://example.com" },
          { name: "embedder:latest", details: { family: "nomic-bert" } },
        ],
      },
      "/api/ps": { models: [{ name: "m:latest", context_length: 4096 }] },
      "/api/show": { modelfile: `# FROM m\nFROM ${BLOB}\n`, capabilities: ["completion"] },
    },
    [
      { id: "m:latest", aliases: ["m"], contextSize: 4096, modelFile: BLOB, supportsTools: false },
      { id: "big:cloud", isRemote: true },
    ],
  ],
  [
    "LM Studio",
    lmStudio({ loaded: ["busy"], stored: ["idle"] }),
    [
      { id: "busy", state: "loaded", contextSize: 4096, trainedContext: 131_072 },
      { id: "idle", state: "not-loaded" },
    ],
  ],
  [
    "LM Studio",
    {
      "/lmstudio-greeting": { lmstudio: true },
      "/api/v0/models": { data: [{ id: "m", type: "llm", state: "loaded", loaded_context_length: 512 }] },
      "*": { error: "No such route" },
    },
    [{ id: "m", state: "loaded", contextSize: 512 }],
  ],
  [
    "vLLM",
    listing(["m"], { owned_by: "vllm", max_model_len: 8192, root: "org/m" }),
    [{ contextSize: 8192, modelFile: "org/m" }],
  ],
  [
    "SGLang",
    {
      ...listing(["m"], { owned_by: "sglang", max_model_len: 8192 }),
      "/server_info": { max_total_num_tokens: 6000 },
    },
    [{ id: "m", contextSize: 6000 }],
  ],
  ["oMLX", listing(["m"], { owned_by: "omlx", max_model_len: 8192 }), [{ id: "m", contextSize: 8192 }]],
  [
    "LiteLLM",
    {
      ...listing(["near", "paid", "embedder"]),
      "/health/liveliness": '"I\'m alive!"',
      "/v1/model/info": {
        data: [
          deployment("near", "http://u:p@localhost:9/v1"),
          deployment("paid"),
          deployment("embedder", "", "embedding"),
        ],
      },
    },
    [
      { id: "near", isRemote: false, forwardsTo: "http://localhost:9/v1" },
      { id: "paid", isRemote: true },
    ],
  ],
  ["an OpenAI-compatible server", listing(["m"]), [{ id: "m" }]],
])("%s tells its models", async (title, routes, models) => {
  expect(await inspect(routes)).toMatchObject({ title, state: "ready", showsApi: true, models });
});

it.each([
  ["llama-server", "key-refused", { ...listing(["m"], { owned_by: "llamacpp" }), "*": REFUSAL }],
  [
    "LiteLLM",
    "key-refused",
    { "/health/liveliness": '"I\'m alive!"', "*": status(500, "Internal Server Error") },
  ],
  ["vLLM", "key-refused", { "/version": { version: "0.20.0" }, "/v1/models": REFUSAL }],
  ["an OpenAI-compatible server", "key-refused", { "*": REFUSAL }],
  ["an OpenAI-compatible server", "loading", { "*": status(503, { error: { message: "Wait" } }) }],
])("%s is known as such in the state %s", async (title, state, routes) => {
  expect(await inspect(routes)).toMatchObject({ title, state, showsApi: true });
});

it.each([["<html>"], [status(401, "Log in")], [{ ok: true }]])(
  "a site that answers %j serves no model",
  async (page) => {
    expect(await inspect({ "*": page })).toMatchObject({ showsApi: false, models: [] });
  },
);
