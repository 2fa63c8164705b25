// From nothing, or from an address, to one model on one server. Each test names the only ports that are tried.
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { isAddressWord, readAddress } from "../../../src/diagnose/doctor/finding/address.ts";
import { readForeignCommand } from "../../../src/diagnose/doctor/finding/foreign-command.ts";
import { findAtAddress, findOnThisMachine, findStartedBy } from "../../../src/diagnose/doctor/finding.ts";
import { displayUrl } from "../../../src/util/http.ts";
import { cleanUp, isolatedEnv, scratch } from "../../support/cli.js";
import { guarded, listing, lmStudio, serveRoutes, status } from "./servers.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

function onMachine({ files, env } = {}) {
  const cwd = scratch(files);
  for (const [name, value] of Object.entries({ ...isolatedEnv(cwd), PATH: join(cwd, "bin"), ...env }))
    vi.stubEnv(name, value);
}

const find = (servers, options) =>
  findOnThisMachine({ searchPort: servers.map(({ port }) => port), ...options });
const keysAt = ({ heard }) => [...new Set(heard.map(({ key }) => key).filter(Boolean))];
const generated = ({ heard }) =>
  heard.filter(({ path }) => path.endsWith("completions")).map(({ body }) => body.model);

describe("an address", () => {
  it.each([
    ...[
      "",
      "/",
      "/v1",
      "/V1/",
      "/v1/chat/completions",
      "/v1/messages?beta=true",
      "/v1/responses",
      "/api/chat",
      "/#/chat/1",
    ].map((route) => [`http://box:8080${route}`, "http://box:8080"]),
    ["box:8080/v1", "http://box:8080"],
    [":8080", "http://127.0.0.1:8080"],
    ["0.0.0.0:8080", "http://127.0.0.1:8080"],
    ["[::1]:8080", "http://[::1]:8080"],
    ["HTTPS://box/llm/api/v1/models", "https://box/llm/api"],
  ])("%s is %s", (typed, address) => {
    expect([isAddressWord(typed), displayUrl(readAddress(typed))]).toEqual([true, address]);
  });

  it.each(["recordings", "case.json", "C:\\cases", "12:30.jsonl"])("%s is none", (word) => {
    expect(isAddressWord(word)).toBe(false);
  });
});

describe("an agent's settings", () => {
  it.each([
    [
      "claude-code",
      (url) => ({
        "home/.claude/settings.json": {
          env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "k", ANTHROPIC_MODEL: "b" },
        },
      }),
    ],
    [
      "codex",
      (url) => ({
        "home/.codex/config.toml": `\uFEFFprofile = "p"\r\nmodel = "a"\r\n[profiles.p]\r\nmodel = "b"\r\nmodel_provider = "own"\r\n[model_providers.own]\r\nbase_url = "${url}/v1"\r\nenv_key = "OWN_KEY"\r\n`,
      }),
    ],
    [
      "opencode",
      (url) => ({
        "home/.config/opencode/opencode.jsonc": `// mine\n{"model": "own/b", "provider": {"own": {"options": {"baseURL": "${url}/v1", "apiKey": "{env:OWN_KEY}",}}}}`,
      }),
    ],
    [
      "pi",
      (url) => ({
        "home/.pi/agent/models.json": { providers: { own: { baseUrl: `${url}/v1`, apiKey: "OWN_KEY" } } },
        "home/.pi/agent/settings.json": { defaultProvider: "own", defaultModel: "b" },
      }),
    ],
  ])("of %s give its server, its model and a key that goes nowhere else", async (client, filesFor) => {
    const own = await serveRoutes(guarded("k", listing(["a", "b"])));
    const other = await serveRoutes(guarded("another", {}));
    onMachine({ files: filesFor(own.url), env: { OWN_KEY: "k" } });
    const { running, installed } = await find([other], { choose: () => 0 });
    expect([installed, running.model.id, running.key]).toEqual([[client], "b", "k"]);
    expect(other.heard).not.toEqual([]);
    expect(keysAt(other)).toEqual([]);
  });

  it("that cannot be read are named with the place, and without their text", async () => {
    onMachine({ files: { "home/.codex/config.toml": 'model = "a"\ntoken = sesame-1234' } });
    const warn = vi.fn();
    await find([await serveRoutes(listing(["m"]))], { warn });
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/config\.toml .*: line 2 is not TOML$/)]]);
  });

  it("that name a model which the server lacks are a fault of the set-up", async () => {
    const server = await serveRoutes(lmStudio({ stored: ["new"] }));
    onMachine({ env: { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_MODEL: "old" } });
    await expect(find([])).rejects.toThrow(
      /does not serve old, the model in Claude Code's settings.*\nIt has new\./,
    );
  });
});

describe("another host", () => {
  async function withRemote() {
    const server = await serveRoutes(listing(["paid"]));
    // The doctor does not know this spelling of loopback for its own machine.
    const remote = { ...server, url: `http://[::ffff:7f00:1]:${server.port}` };
    onMachine({
      env: {
        OPENAI_BASE_URL: `${remote.url}/v1`,
        OPENAI_API_KEY: "its",
        CONFORM_API_KEY: "mine",
      },
    });
    return remote;
  }

  it.each([[undefined], [() => false]])("hears nothing without a yes", async (confirm) => {
    const remote = await withRemote();
    await expect(find([], { confirm })).rejects.toThrow(`conform doctor '${remote.url}'`);
    expect(remote.heard).toEqual([]);
  });

  it("is only shown beside a local server", async () => {
    const remote = await withRemote();
    const onProgress = vi.fn();
    const { running } = await find([await serveRoutes(listing(["near"]))], { onProgress });
    expect([running.model.id, running.key, remote.heard]).toEqual(["near", undefined, []]);
    expect(onProgress).toHaveBeenCalledWith(expect.stringContaining(remote.url));
  });

  it("is checked after a yes, with its own key alone", async () => {
    const remote = await withRemote();
    const { running } = await find([], { confirm: () => true });
    expect([running.model.id, keysAt(remote)]).toEqual(["paid", ["its"]]);
  });
});

describe("the usual ports", () => {
  it("may hold another program, which is passed over and gets no key", async () => {
    onMachine({ env: { CONFORM_API_KEY: "mine" } });
    const site = await serveRoutes({ "*": status(401, "Log in") });
    const { running, installed } = await find([site, await serveRoutes(guarded("mine", listing(["m"])))]);
    expect([running.model.id, running.key, keysAt(site), installed]).toEqual(["m", "mine", [], []]);
  });

  it("with no server give the next step", async () => {
    onMachine();
    await expect(find([await serveRoutes({})])).rejects.toThrow(
      /no server is running[\s\S]*conform doctor http/,
    );
  });

  it("with several give a command for each, or a question", async () => {
    onMachine();
    const [one, two] = [await serveRoutes(listing(["a b"])), await serveRoutes(listing(["c"]))];
    await expect(find([one, two], { client: ["pi"] })).rejects.toThrow(
      `conform doctor ${one.url} --model 'a b' --client pi\n  conform doctor ${two.url} --model c --client pi`,
    );
    expect((await find([one, two], { choose: () => 1 })).running.model.id).toBe("c");
    expect((await find([one, two], { model: "c" })).running.model.id).toBe("c");
  });
});

describe("a model", () => {
  it("that is in memory is taken, and nothing is loaded", async () => {
    onMachine();
    const server = await serveRoutes(lmStudio({ loaded: ["busy"], stored: ["idle"] }));
    const { running } = await find([server]);
    expect(running).toMatchObject({ model: { id: "busy" }, place: { kind: "app", name: "LM Studio" } });
    expect(generated(server)).toEqual([]);
  });

  it("that is not is loaded only if it is named, and its context is then known", async () => {
    onMachine();
    const server = await serveRoutes(lmStudio({ stored: ["idle"] }));
    await expect(find([server])).rejects.toThrow(`conform doctor ${server.url} --model idle`);
    expect(generated(server)).toEqual([]);
    const { running } = await findAtAddress(server.url, { model: "idle" });
    expect([running.model.contextSize, generated(server)]).toEqual([4096, ["idle"]]);
  });
});

it.each([
  ["a missing key", guarded("k", {}), "", /asks for a key\. Put its key in CONFORM_API_KEY/],
  ["a wrong key", guarded("k", {}), "other", /refuses the key/],
  ["a server that is loading", { "*": status(503, { error: {} }) }, "", /still loading\. Wait/],
  ["a wrong name", lmStudio({ loaded: ["right"] }), "", /That model is not downloaded\nIt has right\./],
])("%s is a fault of the set-up, with the next step", async (_, routes, key, message) => {
  onMachine({ env: { CONFORM_API_KEY: key } });
  const finding = findAtAddress((await serveRoutes(routes)).url, { model: "wrong" });
  await expect(finding).rejects.toMatchObject({
    name: "ConformError",
    message: expect.stringMatching(message),
  });
});

it.each([
  ["an unknown server", { "*": "<html>Hello</html>" }],
  ["an OpenAI-compatible server", listing([])],
])("an address with no model is called %s where that is all that it shows", async (title, routes) => {
  onMachine();
  const { url } = await serveRoutes(routes);
  await expect(findAtAddress(url, {})).rejects.toThrow(`${title} at ${url} lists no model`);
});

describe("a command that the doctor does not run", () => {
  it.each([
    ["sudo docker run --gpus all -p 9000:9000 -p 127.0.0.1:8099:81 image -m m.gguf --port 81", 8099],
    ["podman run --publish=8099:8080 image", 8099],
    ["docker run --network host image --port 8099", 8099],
    ["docker compose up", undefined],
    ["uv run python3 -m sglang.launch_server --model-path m", 30000],
    ["python -m llama_cpp.server --port=8099", 8099],
  ])("%s has the port %s", (command, port) => {
    expect(readForeignCommand(command.split(" "))).toEqual({ runs: expect.any(String), port });
  });

  it.each(["llama-server -m python", "docker run -p {PORT}:{PORT} image"])("%s is none", (command) => {
    expect(readForeignCommand(command.split(" "))).toBeUndefined();
  });

  it("leads to its server, or else to the command that will", async () => {
    onMachine();
    const { port, hangUp } = await serveRoutes(listing(["m"]));
    expect((await findStartedBy({ runs: "a container", port }, {})).running.model.id).toBe("m");
    hangUp();
    await expect(findStartedBy({ runs: "a container", port }, {})).rejects.toThrow(
      `conform doctor http://127.0.0.1:${port}`,
    );
  });
});
