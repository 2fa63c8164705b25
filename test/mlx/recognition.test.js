// Telling mlx_lm.server from other servers, and reading its errors. The replies are shaped as those of mlx-lm 0.32.
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, it } from "vitest";
import { inspectServer } from "../../src/engines/inspect.ts";
import { mlxEngine } from "../../src/engines/mlx/engine.ts";
import { findTrap } from "../../src/engines/mlx/traps.ts";
import { detectEngine, identifyEngine } from "../../src/engines/registry.ts";
import { HttpClient } from "../../src/util/http.ts";
import { atEnd, cleanUp } from "../support/cli.js";

afterAll(cleanUp);

const PYTHON = { server: "BaseHTTP/0.6 Python/3.11.2" };
const MLX = { ...PYTHON, "access-control-allow-methods": "*", "access-control-allow-headers": "*" };
const listing = (...data) => ({ "/v1/models": JSON.stringify({ data }) });

async function serve(headers, routes) {
  const server = createServer(({ url }, response) =>
    response.writeHead(url in routes ? 200 : 404, headers).end(routes[url] ?? "Not Found"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  return new URL(`http://127.0.0.1:${server.address().port}`);
}

it.each([
  ["mlx_lm.server", MLX, listing({ id: "org/model" }), "mlx-lm", "mlx-lm"],
  ["another small server in Python", PYTHON, listing({ id: "org/model" }), "generic", "generic"],
  ["oMLX", { server: "uvicorn" }, listing({ id: "m", owned_by: "omlx" }), "generic", "omlx"],
  [
    "LM Studio",
    {},
    { ...listing({ id: "mlx-community/m" }), "/lmstudio-greeting": '{"lmstudio":true}' },
    "generic",
    "lm-studio",
  ],
])("tells what %s is", async (_, headers, routes, recorded, inspected) => {
  const url = await serve(headers, routes);
  const [{ engine }, { server }] = [await detectEngine(new HttpClient(url)), await inspectServer(url)];
  expect([engine.traits.id, server.engine.traits.id]).toEqual([recorded, inspected]);
  const isMlx = inspected === "mlx-lm";
  expect([Boolean(server.engine.replay), Boolean(server.engine.traits.knownFaults)]).toEqual([isMlx, isMlx]);
});

it("takes the folder of --model for the one in use, and has a model even where the list is missing", async () => {
  const modelsOf = async (routes) => (await inspectServer(await serve(MLX, routes))).server.models;
  expect(await modelsOf(listing({ id: "org/model" }, { id: "/models/own" }))).toMatchObject([
    { id: "org/model", state: "not-loaded" },
    { id: "/models/own", state: "loaded", aliases: ["default_model"] },
  ]);
  expect(await modelsOf({ "/v1/models": "" })).toEqual([{ id: "default_model" }]);
});

it.each([
  [{ system_fingerprint: "0.32.2-0.32.5-macOS-15.1-arm64-arm-64bit-applegpu_g15s" }, "mlx-lm"],
  [{ system_fingerprint: "mlx-community/Qwen3-4B" }, "generic"],
  [{ content: '"system_fingerprint": "0.32.2-0.32.5-macOS-15"' }, "generic"],
])("takes a captured reply with %j for %s", (body, id) => {
  const [request, response] = [{}, body].map((each) => ({
    headers: {},
    body: Buffer.from(JSON.stringify(each)),
  }));
  const exchange = {
    api: "chat",
    request,
    response: { ...response, status: 200, chunks: [] },
    ending: "complete",
  };
  expect(identifyEngine(exchange).traits.id).toBe(id);
});

it.each([
  [404, "System message must be at the beginning.", "template-refusal"],
  [404, "'dict object' has no attribute 'description'", "template-fault"],
  [404, 'can only concatenate str (not "list") to str', "template-fault"],
  [404, "Expecting value: line 1 column 1 (char 0)", "unreadable-request"],
  [404, "Only 'text' content type is supported.", "unsupported"],
  [404, "Something that nobody has seen", "other"],
  [404, "Not Found", "set-up"],
  [404, "Cannot find an appropriate cached snapshot folder for the specified revision", "set-up"],
  [404, "Model type gemma9 not supported.", "set-up"],
  [undefined, "Received tools but model does not supporttool calling. If you think", "tools-disabled"],
  [undefined, "Failed to parse tool call (ValueError: No function provided.)", "output-parse"],
])("reads %s %s as %s", (status, message, kind) => {
  expect(mlxEngine.traits.classifyError({ kind: "status", status, message }).kind).toBe(kind);
});

const replying = (finishReason, calls = []) => ({ reply: { finishReason, calls } });

it.each([
  ["chat", {}, replying("length"), /512 tokens/],
  ["chat", { max_tokens: 9 }, replying("length"), /^none$/],
  ["chat", {}, replying("tool_calls"), /dropped a call/],
  ["chat", { tool_choice: "auto" }, replying("tool_calls", [{}]), /^none$/],
  ["chat", { tool_choice: "required" }, replying("stop"), /ignores tool_choice/],
  ["messages", {}, { failure: { status: 404 } }, /has no \/v1\/messages/],
])("names the trap of a %s request %j that got %j", (api, request, attempt, trap) => {
  expect(findTrap(api, request, attempt) ?? "none").toMatch(trap);
});
