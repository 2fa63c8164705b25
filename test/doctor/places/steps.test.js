// The steps that apply a change, for each place.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeEach, describe, expect, it, vi } from "vitest";
import { nameAgentKey } from "../../../src/diagnose/doctor/agent-settings.ts";
import { DiagnosisMasker } from "../../../src/diagnose/doctor/masking.ts";
import { writeSeparateProxy } from "../../../src/diagnose/doctor/places/proxy.ts";
import { placeUntried } from "../../../src/diagnose/doctor/places/untried.ts";
import { AS_IT_IS, LiveServer } from "../../../src/diagnose/doctor/set-up.ts";
import { wordsOfShellLine } from "../../../src/util/text.ts";
import { cleanUp, inRepo, scratch } from "../../support/cli.js";
import { needsUnix } from "../../support/unix-only.js";
import { serveRoutes } from "../finding/servers.js";
import {
  inspected,
  LLAMA,
  newFolder,
  running,
  SECRET,
  withPrograms,
  writeEdit,
  writeSteps,
} from "./support.js";

afterAll(cleanUp);
beforeEach(() => withPrograms());

const SERVICE = { kind: "systemd", unit: "chat.service", isUserUnit: false };
const CONTAINER = { kind: "container", id: "0123456789ab" };
const MORE_CONTEXT = { add: ["--ctx-size", "32768"] };
const allOf = (steps) =>
  steps.flatMap(({ text, excerpt = [], commands = [] }) => [text, excerpt, commands].flat()).join("\n");

describe("a service", () => {
  beforeEach(() => needsUnix("systemd"));
  const server = (...args) => running("llama.cpp", SERVICE, { words: [...LLAMA, ...args] });

  it("keeps its command where only a variable changes", async () => {
    const [{ file, commands }] = await writeEdit(running("ollama", SERVICE), {
      variables: { OLLAMA_CONTEXT_LENGTH: "32768" },
    });
    expect(readFileSync(file, "utf8")).toBe("[Service]\nEnvironment=OLLAMA_CONTEXT_LENGTH=32768\n");
    expect(commands.map((line) => line.replace(/^sudo /, ""))).toEqual([
      `install -D -m 644 ${file} /etc/systemd/system/chat.service.d/zz-conform-01.conf`,
      "systemctl daemon-reload",
      "systemctl restart chat.service",
    ]);
  });

  it("gets its own copy of the fix's files", async () => {
    const change = { add: ["--chat-template-file", "/fixes/a.jinja"], files: ["/fixes/a.jinja"] };
    const steps = await writeEdit(server(), change);
    expect(allOf(steps)).toContain("--special --chat-template-file /etc/conform/chat/a.jinja\n");
    expect(allOf(steps)).toContain("/fixes/a.jinja /etc/conform/chat/a.jinja\n");
  });

  it("does not start without the keys that it has now, and no file holds them", async () => {
    const kept = [{ name: "HF_TOKEN", value: SECRET }];
    const steps = await writeEdit(server("--api-key", SECRET), { ...MORE_CONTEXT, kept });
    const written = readFileSync(steps.at(-1).file, "utf8");
    expect(written).toMatch(/test -n \$\{API_KEY\}\n.*test -n \$\{HF_TOKEN\}\n.*--api-key \$\{API_KEY\} /s);
    expect(written + allOf(steps)).not.toContain(SECRET);
  });

  it.each([
    ["/opt/confine.sh", false],
    ["/bin/true", true],
  ])("that starts %s gets another command: %s", async (path, isReplaced) => {
    withPrograms({ systemctl: `{ path=${path} ; argv[]=${path} ; ignore_errors=no }` });
    const text = allOf(await writeEdit(server(), MORE_CONTEXT));
    expect([text.includes("ExecStart="), text.includes("/opt/confine.sh")]).toEqual([
      isReplaced,
      !isReplaced,
    ]);
    expect(text).toContain("--ctx-size 32768");
  });
});

describe("the proxy in front of a server", () => {
  const proxy = { words: ["conform", "proxy", "--config", "/fixes/a.yaml"], address: ["--port", "8080"] };

  it("is started by a service without any PATH", async () => {
    needsUnix("systemd");
    const server = running("llama.cpp", SERVICE, { words: LLAMA });
    const [{ file }] = await writeEdit(server, { proxy, files: ["/fixes/a.yaml"] });
    const [, line] = /^ExecStart=(.+)$/m.exec(readFileSync(file, "utf8"));
    const settings = ["proxy", "--config", "/etc/conform/chat/a.yaml", "--port", "8080", "--"];
    expect(wordsOfShellLine(line)).toEqual([
      process.execPath,
      inRepo("bin/conform.js"),
      ...settings,
      ...LLAMA,
    ]);
  });

  it("goes around a router, whose preset takes the flags", async () => {
    const steps = await writeEdit(running("llama.cpp", { kind: "router", model: "coder" }), {
      ...MORE_CONTEXT,
      proxy,
    });
    expect(steps.slice(0, 2).map(({ excerpt }) => excerpt)).toEqual([
      "conform proxy --config /fixes/a.yaml --port 8080 --",
      "[coder]\nctx-size = 32768\n",
    ]);
  });
});

describe("a container", () => {
  it("gets its model's Modelfile copied in", async () => {
    withPrograms({ docker: inspected({}) });
    const [{ commands }] = await writeSteps(running("ollama", CONTAINER), ({ support, files, container }) =>
      support.writeModel({ num_ctx: 32_768 }, { model: "coder:7b", container }, files),
    );
    expect(commands.at(0)).toMatch(/^docker cp \/.* chat:\/tmp\/conform.Modelfile$/);
    expect(commands.at(-1)).toBe("docker exec chat ollama create coder:7b -f /tmp/conform.Modelfile");
  });

  it("that Compose did not start keeps the user's own command, with what has to be added", async () => {
    withPrograms({ docker: inspected({}) });
    const steps = await writeEdit(running("ollama", CONTAINER), {
      variables: { OLLAMA_CONTEXT_LENGTH: "32768" },
    });
    expect(steps.map(({ excerpt }) => excerpt)).toEqual(["--env OLLAMA_CONTEXT_LENGTH=32768", undefined]);
    expect(steps[1].text).toContain("container chat");
  });

  it("whose command is a shell's gets no override", async () => {
    withPrograms({
      docker: inspected({ entry: ["/bin/sh"], args: ["-c", "llama-server -c 1"], folder: "/srv" }),
    });
    const steps = await writeEdit(running("llama.cpp", CONTAINER), MORE_CONTEXT);
    expect(steps[0]).toMatchObject({ file: undefined, excerpt: "--ctx-size 32768" });
  });
});

describe("a diff", () => {
  async function changeSwap(...lines) {
    const file = join(
      scratch({
        "config.yaml": [
          "models:",
          "  coder:",
          "    cmd: |",
          ...lines.map((line) => `      ${line}`),
          "",
        ].join("\n"),
      }),
      "config.yaml",
    );
    return writeEdit(running("llama.cpp", { kind: "swapper", model: "coder", file }), MORE_CONTEXT);
  }

  it("leaves out a line beside the change that holds a key", async () => {
    needsUnix("a temporary folder outside the home folder");
    const [{ file }] = await changeSwap("server", `--api-key ${SECRET}`, "-c 4096");
    expect(readFileSync(file, "utf8")).toMatch(/ @@\n- +-c 4096\n\+ +--ctx-size 32768\n$/);
  });

  it("is not written where the changed line holds one", async () => {
    const steps = await changeSwap("server", `--api-key ${SECRET} -c 4096`);
    expect(steps[0]).toMatchObject({ file: undefined, excerpt: "--ctx-size 32768" });
  });
});

it("names the key of an agent's limit on replies, where it has one", () => {
  vi.stubEnv("CLAUDE_CONFIG_DIR", "/settings");
  expect(nameAgentKey("claude-code", "replyLimit")).toBe(
    `env.CLAUDE_CODE_MAX_OUTPUT_TOKENS in ${resolve("/settings/settings.json")}`,
  );
  expect(nameAgentKey("constructor", "replyLimit")).toBeUndefined();
});

it("names the file and the key in which each agent is pointed at a proxy", async () => {
  vi.stubEnv("CODEX_HOME", "/settings/codex");
  const proxy = { words: ["conform", "proxy"], files: [], agents: ["codex"] };
  const steps = await writeSteps(running("lm-studio", undefined), (context) =>
    writeSeparateProxy(proxy, context),
  );
  expect(steps[0].commands).toEqual(["conform proxy --port 8090 --upstream http://127.0.0.1:8080"]);
  expect(steps[1].text).toContain(resolve("/settings/codex/config.toml"));
  expect(steps[1].text).toMatch(/ model_providers.PROVIDER.base_url .*:8090\/v1/);
});

it("gives a proxy in Compose the path at which the server has its API", async () => {
  withPrograms({ docker: inspected({ folder: "/srv" }) });
  const proxy = { words: ["conform", "proxy"], files: [], agents: [] };
  for (const path of ["", "/openai/chat/completions"]) {
    const server = running("generic", CONTAINER, { url: `http://127.0.0.1:8080${path}` });
    const [{ excerpt }] = await writeSteps(server, (context) => writeSeparateProxy(proxy, context));
    expect(excerpt).toContain(`"http://chat:9000${path}"`);
  }
});

describe("what could not be tried from outside", () => {
  const CONTEXT = [{ need: "raise-context", context_size: 32_768 }];

  async function place(server, untried, findings = []) {
    const setUp = { ...AS_IT_IS, server: new LiveServer({ running: server }) };
    const check = {
      subject: "pi",
      verdict: "broken",
      findings,
      untried,
      report_commands: ["conform export"],
    };
    return placeUntried(check, setUp, {
      folder: newFolder(),
      masker: new DiagnosisMasker(true),
      options: {},
    });
  }
  const textFor = async (server, untried) => allOf((await place(server, untried)).untried[0].instructions);

  it.each([
    ["the app", { kind: "app", name: "Ollama" }, {}, /slider Context length to 32k/],
    ["a service", SERVICE, {}, /Environment=OLLAMA_CONTEXT_LENGTH=32768/],
    ["a model with its own size", SERVICE, { hasFixedContext: true }, /PARAMETER num_ctx 32768/],
    [
      "only an address",
      undefined,
      {},
      /OLLAMA_HOST=http:\/\/127.0.0.1:8080 ollama create coder:latest -f (?:\/|"\$HOME")/,
    ],
  ])("raises Ollama's context for %s", async (_, where, model, expected) => {
    expect(await textFor(running("ollama", where, { model }), CONTEXT)).toMatch(expected);
  });

  it("gives each of llama-server's slots the context", async () => {
    const server = running("llama.cpp", SERVICE, { words: [...LLAMA, "-np", "2"] });
    expect(await textFor(server, CONTEXT)).toContain("-np 2 --ctx-size 65536");
  });

  it("loads LM Studio's model again under its name, and names its template's setting", async () => {
    const server = running("lm-studio", undefined, { model: { state: "loaded", aliases: ["maker/coder"] } });
    expect(await textFor(server, CONTEXT)).toContain(
      "lms unload coder\nlms load maker/coder --context-length 32768 --identifier coder",
    );
    expect(await textFor(server, [{ need: "replace-template" }])).toContain("Prompt Template");
  });

  it.each([
    ["ollama/coder", "", /ollama_chat\//],
    ["ollama_chat/coder", "litellm.UnsupportedParamsError", /drop_params: true/],
    ["ollama_chat/coder", "", /^$/],
  ])("for LiteLLM's %s after %j suggests %s", async (model, message, expected) => {
    const { url } = await serveRoutes({
      "/v1/model/info": { data: [{ model_name: "coder", litellm_params: { model } }] },
    });
    const { untried, report_commands } = await place(running("litellm", undefined, { url }), undefined, [
      { message },
    ]);
    expect(untried?.[0].step ?? "").toMatch(expected);
    expect(report_commands === undefined).toBe(untried !== undefined);
  });
});
