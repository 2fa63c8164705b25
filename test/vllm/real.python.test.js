import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { freePort, ServerProcess } from "../../dist/engines/server-process.js";
import { KNOWN_FAULTS } from "../../dist/engines/vllm/known-faults.js";
import { WeightlessModel } from "../../dist/engines/vllm/puppet/model-folder.js";
import { FIXED_ARGS, RENDER_VARIABLES } from "../../dist/engines/vllm/puppet/render-server.js";
import { loadFormats } from "../../dist/formats/plugin-module.js";
import { vocabularyFor } from "../../dist/puppet/special-tokens.js";
import { Scratch } from "../../dist/replay/targets/scratch.js";
import { runDoctor } from "../doctor/support.js";
import { serveCaptured } from "../support/captured-replies.js";
import { atEnd, cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import {
  expectKnownFaults,
  itMinimizes,
  runBundle,
  SHOWS_THE_FAULT,
  withCases,
} from "../support/engine-workflows.js";
import { inPythonEngine, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { CAPTURED, describeVllm, standIn } from "./suite.js";

const vllm = inPythonEngine("vllm", "vllm");
const python = inPythonEngine("vllm", "python");

/** A render server as conform starts it for qwen3-coder, which also serves chat requests. */
async function startScriptedServer() {
  const format = (await loadFormats([], [])).recognise({ format: "qwen3-coder" });
  const model = new WeightlessModel(vocabularyFor(format, ""), format.endTokens, format.id);
  const port = String(await freePort());
  const caches = new Scratch();
  const server = new ServerProcess(
    [
      ...[python.path, inRepo("test/vllm/scripted_server.py"), "launch", "render"],
      ...[scratch(Object.fromEntries(model.files())), ...FIXED_ARGS, "--tool-call-parser", "qwen3_coder"],
      ...[
        "--chat-template",
        inRepo("test/support/tagged-tools.jinja"),
        "--host",
        "127.0.0.1",
        "--port",
        port,
      ],
    ],
    new URL(`http://127.0.0.1:${port}`),
    { ...caches.env, ...RENDER_VARIABLES },
  );
  atEnd(() => server.stop("SIGKILL").then(() => caches.remove()));
  await server.ready();
  return server.url.origin;
}

describeWith([vllm, python], "one real render server", () => {
  let real;
  let url;
  beforeAll(async () => {
    real = await startScriptedServer();
    url = await serveCaptured(CAPTURED, async ({ method, url: path }, body) => {
      const headers = { "content-type": "application/json" };
      const reply = await fetch(real + path, { method, headers, body: body || undefined });
      return {
        status: reply.status,
        type: reply.headers.get("content-type") ?? "",
        body: await reply.text(),
      };
    });
  });
  afterAll(cleanUp);

  describeVllm(() => url);
  itMinimizes("vllm", () => standIn(real).path);
});

describe("the real binary", () => {
  afterAll(cleanUp);

  describeWith([vllm], "with a template of ours", () => {
    it("runs the bundle that was exported on it", async () => {
      const cwd = withCases();
      await conform(["export", "ref.json", "--vllm", vllm.path, "--out", "bundle"], { cwd });
      expect(await runBundle(join(cwd, "bundle"), vllm.path)).toMatch(SHOWS_THE_FAULT);
    });

    it("has the doctor replace a wrong parser", async () => {
      const flags = ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"];
      const served = ["--template", "tagged.jinja", "--", vllm.path, "serve", "org/model", ...flags];
      const { check } = await runDoctor(["--client", "pi", "--jobs", "1", ...served], { cwd: withCases() });
      expect(check.verdict).toBe("fixable");
      expect(check.fix.command).toMatch(
        /serve org\/model --enable-auto-tool-choice --tool-call-parser qwen3_coder/,
      );
    });
  });

  describeWith([vllm, templates], "with the publishers' templates", () => {
    it("shows each known fault, and passes a healthy case on the same parser", async () => {
      const twins = ["command-r7b", "deepseek-r1", "deepseek-v3.1", "llama3", "minimax-m2"]
        .map((format) => `${format}/one-call`)
        .concat("hermes/reasoned-call", "pythonic/reasoned-call");
      await expectKnownFaults(KNOWN_FAULTS, twins, [
        "--vllm",
        vllm.path,
        "--jobs",
        "1",
        "--templates",
        templates.path,
      ]);
    });

    it("reads Harmony, whose markers it knows by their ids", async () => {
      const run = await conform([
        inRepo("cases/harmony/reasoned-call.yaml"),
        "--vllm",
        vllm.path,
        "--templates",
        templates.path,
      ]);
      expect(run.stdout).toMatch(/ 1 passed$/m);
    });
  });
});
