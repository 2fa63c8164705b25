import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, it, vi } from "vitest";
import { ollamaEngine } from "../../../src/engines/ollama/engine.ts";
import { NEWER } from "../../ollama/support.js";
import { cleanUp, scratch } from "../../support/cli.js";
import { describeWith } from "../../support/suite.js";
import { openCommand, PAIRING_TOKENIZER, trainedFor } from "./support.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());
beforeEach(() => {
  for (const name of ["OLLAMA_HOST", "OLLAMA_CONTEXT_LENGTH"]) vi.stubEnv(name, "");
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "-1");
});

function serve(variables, { model = trainedFor(16_384), running } = {}) {
  const options = { modelFile: join(scratch({ "model.gguf": model }), "model.gguf") };
  return openCommand(ollamaEngine, ["env", ...variables, NEWER.path, "serve"], { options, running });
}

describeWith([NEWER], "Ollama's set-up", () => {
  it.each([
    [[], 4096],
    [["OLLAMA_CONTEXT_LENGTH=32k"], 4096],
    [["OLLAMA_CONTEXT_LENGTH=12288"], 12_288],
    [["OLLAMA_CONTEXT_LENGTH=65536"], 16_384],
  ])("with %j gives a request %i tokens of a model trained for 16,384", async (variables, size) => {
    expect(await (await serve(variables)).findContext()).toEqual({ size });
  });

  it("leaves the context of the app in doubt, unless the model is loaded", async () => {
    const process = { variables: { OLLAMA_CONTEXT_LENGTH: "12288" } };
    const { findContext } = await serve([], { running: { model: {}, process, place: { kind: "app" } } });
    expect(await findContext()).toHaveProperty("doubt");
    expect(await findContext(8192)).toEqual({ size: 8192 });
  });

  it("counts with the model's vocabulary", async () => {
    const { program, settings } = await serve([], { model: trainedFor(4096, PAIRING_TOKENIZER) });
    expect(await program.countTokens("ab ".repeat(2000), settings)).toBe(4000);
  });

  it.each([
    ["", { host: undefined, port: "11434" }],
    ["0.0.0.0", { host: "0.0.0.0", port: "11434" }],
    [":9000", { host: "0.0.0.0", port: "9000" }],
    ["::1", { host: "::1", port: "11434" }],
    ['"http://[::1]:9000/"', { host: "::1", port: "9000" }],
    ["http://localhost", { host: "localhost", port: "80" }],
  ])("puts the proxy where OLLAMA_HOST=%s puts the server", async (address, access) => {
    vi.stubEnv("OLLAMA_HOST", address);
    const { program, settings } = await serve([]);
    expect(program.readAccess(settings)).toEqual(access);
  });
});
