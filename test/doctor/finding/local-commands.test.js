// The command line that the user would type, from a server's process.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { localLlamaCpp } from "../../../src/engines/llama-cpp/running/local.ts";
import { runningOllama } from "../../../src/engines/ollama/running/inspect.ts";
import { localVllm } from "../../../src/engines/vllm/running/local.ts";
import { cleanUp, scratch } from "../../support/cli.js";

afterAll(cleanUp);

function processIn(program, words, files = {}) {
  const folder = scratch({ [program]: "", ...files });
  const executable = join(folder, program);
  chmodSync(executable, 0o755);
  return { pid: 1, isOwn: true, folder, executable, words };
}

it("llama-server keeps its files, its libraries and its key from any folder", async () => {
  const words = "./llama-server -m m.gguf --alias m.gguf --hf-file q.gguf --api-key-file keys".split(" ");
  const found = {
    ...processIn("llama-server", words, { keys: "# mine\r\nfirst\r\n" }),
    variables: { LD_LIBRARY_PATH: "lib" },
  };
  const at = (name) => join(found.folder, name);
  expect(await localLlamaCpp.findCommand({ process: found, model: {} })).toEqual([
    ...["env", `LD_LIBRARY_PATH=${at("lib")}`, found.executable, "-m", at("m.gguf")],
    ...["--alias", "m.gguf", "--hf-file", "q.gguf", "--api-key-file", at("keys")],
  ]);
  expect(localLlamaCpp.readKey(found)).toBe("first");
  expect(localLlamaCpp.readKey({ ...found, isOwn: false })).toBeUndefined();
});

it.each([
  [[], "config.yaml"],
  [["-config", "models.yaml"], "models.yaml"],
  [["--config=models.yaml"], "models.yaml"],
])("llama-swap with %j reads %s", (args, file) => {
  const found = processIn("llama-swap", ["llama-swap", ...args]);
  expect([localLlamaCpp.isServer(found, 8080), localLlamaCpp.findModelsFile(found)]).toEqual([
    true,
    join(found.folder, file),
  ]);
});

it("vLLM's script is taken without its Python, and a hub's id stays as it is", async () => {
  const words = "python3 ./vllm serve org/model --chat-template t.jinja --port 9".split(" ");
  const found = processIn("vllm", words, { "t.jinja": "" });
  expect([localVllm.isServer(found, 9), localVllm.isServer(found, 8000)]).toEqual([true, false]);
  expect(await localVllm.findCommand({ process: found })).toEqual([
    ...[found.executable, "serve", "org/model"],
    ...["--chat-template", join(found.folder, "t.jinja"), "--port", "9"],
  ]);
  expect(await localVllm.findCommand({ process: { ...found, isOwn: false } })).toBeUndefined();
});

it.each([
  ["/Applications/Ollama.app/Contents/MacOS/Ollama", "Ollama"],
  ["C:\\Programs\\Ollama\\ollama app.exe", "Ollama"],
  ["/bin/zsh", undefined],
])("an Ollama that %s has started belongs to the app %s", (executable, app) => {
  expect(runningOllama.findApp({ words: [], parent: { executable, words: [] } })).toBe(app);
});
