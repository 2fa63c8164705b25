// The doctor on real servers that are already running.
import { spawn } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it, vi } from "vitest";
import { readUserSetUp } from "../../../src/diagnose/doctor/user-set-up.ts";
import { freePort } from "../../../src/engines/server-process.ts";
import { NEWER, QWEN_CODER, startOllama } from "../../ollama/support.js";
import { atEnd, cleanUp, isolatedEnv, scratch } from "../../support/cli.js";
import { build } from "../../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../../support/scripted-model.js";
import { describeWith } from "../../support/suite.js";
import { runDoctor } from "../support.js";
import { listing, serveRoutes } from "./servers.js";

afterAll(cleanUp);

const binary = build(9222);

/** As a user starts it: in a folder of its own, with relative paths. */
async function startInFolder(args, files, env) {
  const folder = realpathSync(scratch(files));
  copyFileSync(scriptedModel().path, join(folder, "model.gguf"));
  const port = await freePort();
  const words = ["-m", "model.gguf", "-t", "1", "--port", String(port), ...args];
  const child = spawn(binary.path, words, { cwd: folder, env, stdio: "ignore" });
  atEnd(() => child.kill("SIGKILL"));
  await vi.waitUntil(
    () =>
      fetch(`http://127.0.0.1:${port}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    60_000,
  );
  return { folder, port, pid: child.pid };
}

function readIsolated(options) {
  for (const [name, value] of Object.entries(isolatedEnv(scratch()))) vi.stubEnv(name, value);
  return readUserSetUp(options);
}

describeWith([binary], "a llama-server that is running", () => {
  it("is found, and cured for the installed agent, with the template and the context that it has loaded", async () => {
    const args = ["-c", "1024", "--chat-template-file", "chat.jinja", "--api-key", "open-sesame-1234"];
    const { folder, port } = await startInFolder(args, { "chat.jinja": TEST_TEMPLATE }, {});
    writeFileSync(join(folder, "chat.jinja"), "{{ raise_exception('Edited since.') }}");
    const cwd = scratch({ "bin/pi": "" });
    chmodSync(join(cwd, "bin/pi"), 0o755);
    const env = { PATH: [join(cwd, "bin"), "/usr/bin", "/bin", "/usr/sbin"].join(":") };
    const { diagnosis, check, stdout, stderr } = await runDoctor(["--search-port", port], { cwd, env });
    expect(diagnosis.checks.map(({ subject, verdict }) => [subject, verdict])).toEqual([["pi", "fixable"]]);
    expect(check.findings).toContainEqual(
      expect.objectContaining({ code: "too-small", params: expect.objectContaining({ contextSize: 1024 }) }),
    );
    expect(check.fix.command).toContain("--ctx-size");
    expect(check.fix.command).toContain(`-m ${join(folder, "model.gguf")}`);
    expect(stdout + stderr + JSON.stringify(diagnosis)).not.toContain("open-sesame");
  });

  it("has the context and the variables of its process, unless only its address is to be used", async () => {
    const env = { LLAMA_ARG_CTX_SIZE: "1024", LLAMA_ARG_THINK: "none" };
    const { folder, port, pid } = await startInFolder([], {}, env);
    const { setUp } = await readIsolated({ server: [`:${port}/v1`] });
    expect(setUp.server.location).toBe(realpathSync(binary.path));
    expect(setUp.server.running.place).toEqual({ kind: "process", pid, folder });
    expect(setUp.server.running.model.contextSize).toBe(1024);
    expect(setUp.server.listReplayArgs(setUp)).toEqual(["--reasoning-format", "none"]);
    const outside = await readIsolated({ server: [`:${port}`], addressOnly: true });
    expect(outside.setUp.server.location).toBe(`http://127.0.0.1:${port}/`);
  });

  it("as a router gives the process and the preset of the named model", async () => {
    const preset = join(
      scratch({ "models.ini": `[small]\nmodel = ${scriptedModel().path}\nctx-size = 512\n` }),
      "models.ini",
    );
    const { url } = await startServer([binary.path, "--models-preset", preset, "-t", "1", "--offline"]);
    const { setUp } = await readIsolated({ server: [url], model: "small" });
    expect(setUp.server.running).toMatchObject({
      model: { contextSize: 512 },
      place: { kind: "router", file: preset },
    });
    expect(setUp.args).toEqual(expect.arrayContaining(["--ctx-size", "512"]));
  });

  it("is not run because another server reports its command and its port", async () => {
    const { port } = await startInFolder(["-c", "512"], {}, {});
    const folder = scratch({ "llama-server": '#!/bin/sh\ntouch "$0.ran"' });
    chmodSync(join(folder, "llama-server"), 0o755);
    const cmd = `${join(folder, "llama-server")} --port ${port}`;
    const { url } = await serveRoutes({
      ...listing(["m"], { owned_by: "llama-swap" }),
      "/running": { running: [{ model: "m", state: "ready", cmd }] },
    });
    const { setUp } = await readIsolated({ server: [url] });
    expect([setUp.server.location, existsSync(join(folder, "llama-server.ran"))]).toEqual([`${url}/`, false]);
  });
});

describeWith([NEWER], "an Ollama that is running", () => {
  it("gives its program, its own folder of models, and the context of the model once that is loaded", async () => {
    const { url, addModel } = await startOllama();
    const { name } = await addModel(QWEN_CODER, { context: 2048 });
    const templates = scratch({ "Qwen3-Coder.jinja": TEST_TEMPLATE });
    const { setUp } = await readIsolated({ server: [`${url}/api/chat`], model: name, templates });
    expect(setUp.server.location).toBe(realpathSync(NEWER.path));
    expect(setUp.server.running.model).toMatchObject({
      state: "loaded",
      contextSize: 2048,
      supportsTools: true,
    });
  });
});
