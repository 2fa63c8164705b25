import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, describe, expect, it } from "vitest";
import { vllmEngine } from "../../../src/engines/vllm/engine.ts";
import { atEnd, cleanUp, scratch } from "../../support/cli.js";
import { openCommand } from "./support.js";

afterAll(cleanUp);

const TOOLS = ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"];
const PLAN = { parsedWith: ["--tool-call-parser", "hermes"] };
const serve = (...args) => openCommand(vllmEngine, ["vllm", "serve", ...args]);
const contextOf = async (...args) => (await serve(...args, ...TOOLS)).findContext();
const folderWith = (config) => scratch({ "config.json": config });

describe("vLLM's context", () => {
  it.each([
    ["4k", 4000],
    ["4K", 4096],
    ["25.6k", 25_600],
    ["65536", 65_536],
  ])("is read from --max-model-len=%s", async (value, size) => {
    expect(await contextOf("org/model", `--max-model-len=${value}`)).toEqual({ size, reservesReply: true });
  });

  it.each(["-1", "auto"])("is in doubt with %s, which fits it to memory", async (value) => {
    const limit = await contextOf(folderWith({ max_position_embeddings: 32_768 }), "--max-model-len", value);
    expect(limit).toMatchObject({ size: 32_768, doubt: {} });
  });

  it("is the model's own without the flag, unless its positions are stretched", async () => {
    const config = { max_position_embeddings: 4096 };
    expect((await contextOf(folderWith({ text_config: config }))).size).toBe(4096);
    expect((await contextOf(folderWith({ ...config, rope_scaling: { factor: 8 } }))).size).toBeUndefined();
  });

  it("is refused in a spelling that vLLM refuses", async () => {
    await expect(contextOf("org/model", "--max-model-len", "1.5K")).rejects.toThrow('does not take "1.5K"');
  });
});

describe("vLLM's --config", () => {
  const CONFIG =
    "\uFEFFmodel: org/model\r\nmax_model_len: 4k\r\nport: 9000\r\nenable-auto-tool-choice: true\r\ntool-call-parser: hermes\r\n";
  const withConfig = (text, ...args) =>
    serve("--config", join(scratch({ "a.yaml": text }), "a.yaml"), ...args);

  it("gives the model, the parser, the port and the context", async () => {
    const { program, settings, findContext } = await withConfig(CONFIG);
    expect(settings.templateSource).toBe("org/model");
    expect(program.listReplayArgs(settings)).toEqual(["--tool-call-parser", "hermes"]);
    expect(program.readAccess(settings).port).toBe("9000");
    expect((await findContext()).size).toBe(4000);
  });

  it("gives way to the command line", async () => {
    expect((await (await withConfig(CONFIG, "--max-model-len", "65536")).findContext()).size).toBe(65_536);
  });

  it.each(["port: [", "- a list"])("is named where it holds %j", async (text) => {
    await expect(withConfig(text)).rejects.toThrow(/cannot read .*a\.yaml/);
  });
});

it.each([[["--model", "org/model"]], [["org/model"]]])(
  "names the model of %j once in a fix",
  async (args) => {
    const { program, settings } = await serve(...args, ...TOOLS);
    expect(settings.templateSource).toBe("org/model");
    expect(program.writeCommand(settings, PLAN).words).toEqual(["vllm", "serve", "org/model", ...TOOLS]);
  },
);

it("counts with a running vLLM's tokenizer, and takes its context over the flag", async () => {
  // A stand-in, since only a vLLM that has loaded its weights serves a model.
  const server = createServer(async (request, response) => {
    const { model, prompt } = await json(request);
    const isRight =
      request.url === "/tokenize" && request.headers.authorization === "Bearer key" && model === "own";
    response.writeHead(isRight ? 200 : 401).end(JSON.stringify({ count: prompt.split(" ").length }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close());
  const running = {
    server: { url: new URL(`http://127.0.0.1:${server.address().port}`) },
    model: { id: "own" },
  };
  const words = ["vllm", "serve", "org/model", "--max-model-len", "-1", ...TOOLS];
  const { program, findContext } = await openCommand(vllmEngine, words, {
    running: { ...running, key: "key" },
  });
  expect(await program.countTokens("one two three")).toBe(3);
  expect(await findContext(8192)).toEqual({ size: 8192, reservesReply: true });
  const locked = await openCommand(vllmEngine, words, { running });
  expect(await locked.program.countTokens("one two three")).toBeUndefined();
});
