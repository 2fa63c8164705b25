// Which engine a server or a command is, and what is sent or run to find that out.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { detectEngine, findLauncher } from "../../src/engines/registry.ts";
import { HttpClient } from "../../src/util/http.ts";
import { atEnd, scratch } from "../support/cli.js";
import { needsUnix } from "../support/unix-only.js";

/** Answers the routes that it is given, and keeps what it was asked. */
async function serve(routes) {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const body = routes[url.replace("?autoload=false", "")];
    response.writeHead(body ? 200 : 404).end(typeof body === "string" ? body : JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  return { asked, client: new HttpClient(new URL(`http://127.0.0.1:${server.address().port}`), {}) };
}

const ownedBy = (owned_by) => ({ "/v1/models": { data: [{ id: "small", owned_by }] } });
const PROPS = { chat_template: "the template" };
const HARMLESS = ["/", "/props?autoload=false", "/v1/models", "/api/version", "/version"];

describe("a running server", () => {
  it.each([
    ["LiteLLM", "generic", { ...ownedBy("openai"), "/health": { healthy_endpoints: [] } }],
    ["SGLang", "generic", { ...ownedBy("sglang"), "/health": "ok" }],
    ["another server with /api/version", "generic", { "/api/version": { version: "1" }, "/": "Welcome" }],
    ["Ollama", "ollama", { "/api/version": { version: "0.24.0" }, "/": "Ollama is running" }],
    ["llama-server", "llama.cpp", { "/props": PROPS }],
    ["llama-swap", "llama.cpp", ownedBy("llama-swap")],
    ["vLLM", "vllm", ownedBy("vllm")],
  ])("that is %s is taken for %s, by harmless requests only", async (_, id, routes) => {
    const { client, asked } = await serve(routes);
    await client.reach();
    const { engine, certain } = await detectEngine(client);
    expect([engine.traits.id, certain]).toEqual([id, true]);
    expect(asked.filter((url) => !HARMLESS.includes(url))).toEqual([]);
  });

  it.each([
    ["small", { props: PROPS }, ["/upstream/small/props?autoload=false"]],
    ["large", undefined, []],
  ])("that is llama-swap is asked about %s only if that is loaded", async (model, facts, naming) => {
    const { client, asked } = await serve({
      ...ownedBy("llama-swap"),
      "/running": { running: [{ model: "small", state: "ready", cmd: "llama-server" }] },
      "/upstream/small/props": PROPS,
    });
    const { engine } = await detectEngine(client);
    expect(await engine.fetchFacts(client, model)).toEqual(facts);
    expect(asked.filter((url) => url.includes(model))).toEqual(naming);
  });

  it("that is a router is asked about a model without loading it", async () => {
    const { client } = await serve({ "/props": { role: "router" }, "/props&model=small": PROPS });
    const { engine } = await detectEngine(client);
    expect(await engine.fetchFacts(client, "small")).toEqual({ props: PROPS });
  });
});

describe("a command after --", () => {
  const launcherOf = async (command) => (await findLauncher(command)).traits.id;

  /** A script that notes its arguments, and prints this help. */
  function script(help) {
    needsUnix("/bin/sh");
    const folder = scratch({ "start.sh": `echo "$*" >>"\${0%/*}/runs"; echo '${help}'` });
    return { path: join(folder, "start.sh"), runs: () => readFileSync(join(folder, "runs"), "utf8") };
  }

  it.each([
    ["/opt/bin/llama-server -m m.gguf", "llama.cpp"],
    ["env A=1 llama-server.exe -m m.gguf", "llama.cpp"],
    ["docker run --rm ggml-org/llama.cpp:server-cuda -m m.gguf", "llama.cpp"],
    ["ollama serve", "ollama"],
    ["uv run vllm serve org/model", "vllm"],
  ])("%s is known by its words", async (command, id) => {
    expect(await launcherOf(command.split(" "))).toBe(id);
  });

  it.each([[[]], [["-e"]]])("that wraps llama-server, after sh %j, is known by its help", async (flags) => {
    const { path, runs } = script("--log-prefix --log-timestamps");
    expect(await launcherOf(["sh", ...flags, path, "--log-file", "old.log"])).toBe("llama.cpp");
    expect(runs()).toBe("--help\n");
  });

  it("that is another server is refused, and gets none of llama-server's flags", async () => {
    const { path, runs } = script("usage: server [--model MODEL] [--port PORT]");
    await expect(launcherOf(["sh", path])).rejects.toThrow("conform record --upstream URL");
    expect(runs()).toBe("--help\n");
  });
});
