import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { llamaCppEngine } from "../../../src/engines/llama-cpp/engine.ts";
import { blankModel } from "../../../src/puppet/blank-model.ts";
import { cleanUp, scratch, startRecorder } from "../../support/cli.js";
import { libraryResults } from "../../support/library.js";
import { build } from "../../support/needs.js";
import { scriptedModel, startServer } from "../../support/scripted-model.js";
import { describeWith } from "../../support/suite.js";
import { completion, mockServer } from "../../support/traffic.js";
import { HERMES_LIKE } from "../../templates/invented.js";
import { runDoctor } from "../support.js";
import { openCommand, PAIRING_TOKENIZER, trainedFor } from "./support.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const [server, older] = [build(9222), build(6402)];
const saved = (model) => join(scratch({ "model.gguf": model }), "model.gguf");

function serve(flags, { model = trainedFor(32_768), front = [server.path], running } = {}) {
  const words = [...front, "-m", saved(model), ...flags.split(" ").filter(Boolean)];
  return openCommand(llamaCppEngine, words, { running });
}
const contextOf = async (...args) => (await serve(...args)).findContext();

function wrapper(lines) {
  const path = join(scratch({ "llama-server": `#!/bin/sh\n${lines}\n` }), "llama-server");
  chmodSync(path, 0o755);
  return path;
}

/** No build that the tests install has these habits yet: config.ini, another version text and port, and a list of hosts. */
const newerBuild = () =>
  wrapper(`config="$XDG_CONFIG_HOME/llama.cpp/config.ini"
grep -qsx '\\[' "$config" && { echo "failed to parse $config"; exit 1; }
grep -qs '^api-key' "$config" && export LLAMA_API_KEY=sesame
case "$*" in
  --version) echo 'version: 0.6.0-dev (build 12345, commit 0123abcde)'; exit;;
  --help) ${server.path} --help | sed 's/default: 8080/default: 9931/'; exit;;
esac
exec ${server.path} $(echo "$@" | sed 's/--host [^ ]*,/--host /')`);

describeWith([server, older], "the context that llama-server gives a request", () => {
  it.each([
    ["-c 32k", 256],
    ["-c 16384", 16_384],
    ["-c 65536", 32_768],
    ["-c 65536 --override-kv qwen2.context_length=int:65536", 65_536],
    ["-c 16384 -np 4", 4096],
    ["-c 16384 -np 4 -kvu", 16_384],
    ["-c 0", 32_768],
    ["-fit off", 32_768],
  ])("is what it makes of %s", async (flags, size) => {
    expect(await contextOf(flags)).toEqual({ size });
  });

  it("is in doubt where it is fitted to memory, down to --fit-ctx", async () => {
    expect(await contextOf("")).toMatchObject({ size: 32_768, doubt: { least: undefined } });
    expect(await contextOf("-fitc 16384")).toMatchObject({ doubt: { least: 16_384 } });
  });

  it("follows an older build's own habits", async () => {
    const front = [older.path];
    expect(await contextOf("", { front })).toEqual({ size: 4096 });
    expect(await contextOf("-c 65536", { front })).toMatchObject({ size: 65_536, doubt: { least: 32_768 } });
  });

  it("follows the variables of env and of a wrapper, over which a flag wins", async () => {
    const front = ["env", "LLAMA_ARG_CTX_SIZE=4096", server.path];
    expect(await contextOf("", { front })).toEqual({ size: 4096 });
    expect(await contextOf("-c 16384", { front })).toEqual({ size: 16_384 });
    const hidden = wrapper(`LLAMA_ARG_CTX_SIZE=2048 exec ${server.path} "$@"`);
    expect((await contextOf("", { front: [hidden] })).size).toBe(2048);
  });

  it("is raised by as much as its slots need", async () => {
    async function raise(flags) {
      const { program, settings } = await serve(flags);
      return (await program.giveContext(32_768, settings)).add;
    }
    expect(await raise("-np 4")).toEqual(["--ctx-size", "131072"]);
    vi.stubEnv("LLAMA_ARG_KV_UNIFIED", "1");
    expect(await raise("-np 4")).toEqual(["--ctx-size", "32768"]);
  });

  it("is not guessed for a value that the server refuses", async () => {
    await expect(contextOf("-c large")).rejects.toThrow("--ctx-size");
  });
});

describeWith([server], "llama-server's tokens", () => {
  it("are counted with the vocabulary of the model's header, if it names a tokenizer", async () => {
    const { program, settings } = await serve("", { model: trainedFor(4096, PAIRING_TOKENIZER) });
    expect(await program.countTokens("abab ba", settings)).toBe(5);
    const without = await serve("");
    expect(await without.program.countTokens("abab ba", without.settings)).toBeUndefined();
  });

  it("are counted by the running server where there is one", async () => {
    const { url } = await startServer([server.path, "-m", saved(blankModel(256)), "-t", "1"]);
    const running = { server: { url: new URL(url), role: "server" }, model: { id: "model" } };
    const { program, settings } = await serve("", { model: trainedFor(4096, PAIRING_TOKENIZER), running });
    // A token for each byte, after the three of the mark with which a text begins.
    expect(await program.countTokens("abab", settings)).toBe(7);
  });
});

describeWith([server], "doctor, on the size of the context", () => {
  const examine = (client, flags, model = trainedFor(65_536)) =>
    runDoctor(["--client", client, "--", server.path, "-m", saved(model), ...flags]);

  it("fails a context that only just holds opencode's first request, and cures it", async () => {
    const { code, check } = await examine("opencode", ["-c", "6400"]);
    expect(check.findings.map(({ code }) => code)).toContain("too-small");
    expect([code, check.fix.server_args, check.condition]).toEqual([1, ["--ctx-size", "32768"], undefined]);
  });

  it("asks for another model where no flag can give more", async () => {
    const { check } = await examine("pi", ["-c", "65536"], trainedFor(4096));
    expect(check).toMatchObject({ verdict: "broken", tried: [], advice: [expect.stringContaining("4,096")] });
  });

  it("gives the condition on the verdict's line and on the page, where the context is fitted", async () => {
    const { code, check, stdout, cwd } = await examine("pi", []);
    expect(check.condition).toMatch(/^if each request gets at least \d,000 tokens of context/);
    expect(stdout).toContain(`works   pi, ${check.condition}\n`);
    expect(readFileSync(join(cwd, "reports/doctor.html"), "utf8")).toContain(check.condition);
    expect(code).toBe(0);
  });

  it.each([
    [4096, "fixable"],
    [16_384, "works"],
  ])("takes a context of %i from the server that --template names", async (size, verdict) => {
    const flags = ["-c", String(size), "-t", "1", "--chat-template", HERMES_LIKE];
    const { url } = await startServer([server.path, "-m", saved(blankModel(65_536)), ...flags]);
    const { check } = await runDoctor(["--client", "pi", "--llama-server", server.path, "--template", url]);
    expect([check.verdict, check.condition]).toEqual([verdict, undefined]);
  });
});

describeWith([server], "run --client, on the size of the context", () => {
  const firstRequestOf = (client) => ["--client", client, "--grep", "first-request"];
  async function check(client, serverArgs, ...flags) {
    const target = ["--llama-server", server.path, "--model-file", saved(trainedFor(65_536))];
    const run = await libraryResults([...firstRequestOf(client), ...target, ...flags, "--", ...serverArgs]);
    const [{ findings }] = run.results;
    return [
      run.code,
      ...findings.filter(({ rule }) => rule === "context-overflow").map((each) => each.fingerprint),
    ];
  }
  const TOO_SMALL = [1, "context-overflow/server/too-small"];

  it.each([
    ["opencode", ["-c", "6400"], TOO_SMALL],
    ["opencode", ["-c", "32768"], [0]],
    ["opencode", ["-c", "32768", "-np", "8"], TOO_SMALL],
    ["opencode", [], [0]],
    ["hermes", ["-c", "49152"], TOO_SMALL],
  ])("goes by the doctor's measure for %s with %j", async (client, serverArgs, expected) => {
    expect(await check(client, serverArgs)).toEqual(expected);
  });

  it("obeys --rule", async () => {
    expect(await check("opencode", ["-c", "6400"], "--rule", "context-overflow=off")).toEqual([0]);
  });

  // Our models spend a token on each byte, so a real server of this size would refuse the request.
  it.each([
    [4096, ["too-small"]],
    [16_384, []],
  ])("takes a context of %i from a running server", async (size, codes) => {
    const props = { default_generation_settings: { n_ctx: size }, build_info: "b9222", chat_template: "" };
    const { url } = await mockServer((_, response) => response.end(completion({ content: "Hi" })), { props });
    const { results } = await libraryResults([...firstRequestOf("pi"), "--server", url, "--no-stream"]);
    const errors = results[0].findings.filter(({ severity }) => severity === "error");
    expect(errors.map(({ code }) => code)).toEqual(codes);
  });
});

describeWith([server], "a newer llama-server", () => {
  const CONFIG =
    "\uFEFF[*]\r\nc = 4096 ; small\r\napi-key = sesame\r\n\r\n[one-model]\r\nctx-size = 16384\r\n";
  const configFolder = (text = CONFIG) => scratch({ "llama.cpp/config.ini": text });

  it("takes its context from config.ini, over which a variable wins", async () => {
    vi.stubEnv("XDG_CONFIG_HOME", configFolder());
    const front = [newerBuild()];
    expect(await contextOf("", { front })).toEqual({ size: 4096 });
    expect(await contextOf("", { front: ["env", "LLAMA_ARG_CTX_SIZE=8192", ...front] })).toEqual({
      size: 8192,
    });
    expect((await contextOf("", { front: [server.path] })).size).toBe(32_768);
  });

  it("keeps config.ini from the puppet, and its entries out of the fix's command", async () => {
    const command = [newerBuild(), "-m", saved(trainedFor(65_536))];
    const env = { XDG_CONFIG_HOME: configFolder() };
    const { check } = await runDoctor(["--client", "pi", "--", ...command], { env });
    expect(check.fix.command).toBe(`${command.join(" ")} --ctx-size 32768`);
  });

  it("is known by its version, and tells its own port", async () => {
    const { program, settings } = await serve("", { front: [newerBuild()] });
    expect([program.isBuild("b12345-0123abcde"), program.isBuild("b12345-fedcba987")]).toEqual([true, false]);
    expect(program.readAccess(settings).port).toBe("9931");
    const usual = await serve("");
    expect(usual.program.readAccess(usual.settings).port).toBe("8080");
  });

  it("is recorded on the first network address of several, and gets no proxy in their place", async () => {
    const hosts = ["--host", "a.sock,127.0.0.1"];
    const recorder = await startRecorder([
      "--",
      newerBuild(),
      "-m",
      scriptedModel().path,
      "-c",
      "512",
      "-t",
      "1",
      ...hosts,
    ]);
    expect((await fetch(`${recorder.url}/props`)).status).toBe(200);
    await recorder.stop();
    const { program, settings } = await serve("--host 127.0.0.1,::1");
    expect(program.readAccess(settings).proxyObstacle).toBeDefined();
  });
});

describeWith([server], "a trial whose server does not start", () => {
  it("is not said to have been in vain", async () => {
    const refusing = wrapper(
      `case "$*" in --help|--version) exec ${server.path} "$@";; esac; echo 'error: out of memory' >&2; exit 1`,
    );
    const template = `{{ raise_exception('No.') if tools | length > 1 }}${HERMES_LIKE}`;
    const others = [
      "--llama-server",
      `dead=${refusing}`,
      "--llama-server",
      `same=${wrapper(`exec ${server.path} "$@"`)}`,
    ];
    const { check } = await runDoctor(
      ["--client", "pi", ...others, "--template", "own.jinja", "--", server.path],
      {
        files: { "own.jinja": template },
      },
    );
    expect(check.tried).toContain("Run same in place of your server.");
    expect(check.tried).not.toContain("Run dead in place of your server.");
    expect(check.advice.join()).toMatch(/Run dead.*out of memory/s);
  });
});
