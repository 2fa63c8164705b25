// Reading the command line of an mlx_lm.server, and writing one for a cure.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { sortFlags } from "../../src/engines/mlx/command.ts";
import { mlxEngine } from "../../src/engines/mlx/engine.ts";
import { localMlx } from "../../src/engines/mlx/running/local.ts";
import { mlxSupport } from "../../src/engines/mlx/set-up/program.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { installed } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const program = mlxSupport.open({ engine: mlxEngine, location: "python", label: "mlx", options: {} });
const read = (args) => program.readSettings({ args, checksAgents: true, templateFrom: async () => "stored" });

it.each([
  ["mlx_lm.server --model m", "mlx_lm.server"],
  ["/venv/bin/mlx_lm server --model m", "/venv/bin/mlx_lm"],
  ["python3 -u -m mlx_lm.server --model m", "python3"],
  ["python3 -m mlx_lm server --model m", "python3"],
])("reads %s", (line, location) => {
  expect(mlxSupport.splitCommand(line.split(" "))).toMatchObject({ location, args: ["--model", "m"] });
});

it.each(["mlx_lm generate --model m", "omlx serve", "mlx_vlm.server --model m"])(
  "does not take %s for its own",
  (line) => {
    expect(mlxEngine.ownsCommand(line.split(" "))).toBe(false);
  },
);

it("finds a downloaded model in the hub's cache", () => {
  const cache = scratch({ "models--org--model/refs/main": "abc\n" });
  vi.stubEnv("HF_HUB_CACHE", cache);
  const folder = join(cache, "models--org--model", "snapshots", "abc");
  expect(sortFlags(["--model", "org/model", "--temp", "1"])).toMatchObject({
    modelFolder: folder,
    passed: ["--model", folder],
    leftOut: ["--temp"],
  });
});

it("takes --chat-template as text, and refuses a file's name there", async () => {
  expect((await read(["--model", "m"])).template).toBe("stored");
  expect((await read(["--model", "m", "--chat-template", "{{ messages }}"])).template).toBe("{{ messages }}");
  await expect(read(["--chat-template", "mine.jinja"])).rejects.toThrow(/own text/);
});

it("names the limit of 512 tokens only where the flag is missing", async () => {
  expect((await read([])).notes.join()).toContain("512");
  expect((await read(["--max-tokens", "9000"])).notes.join()).not.toContain("512");
});

it("refuses a model whose prompt is not written by its template", async () => {
  const folder = scratch({ "tokenizer_config.json": { chat_template_type: "deepseek_v32" } });
  await expect(read(["--model", folder])).rejects.toThrow(/code of its own/);
});

describeWith(["sh", "cat", "printf"].map(installed), "with a shell", () => {
  it("gives a saved template to the server as text, beside flags that follow the command", () => {
    const text = `{{ "it's $HOME" }}\n{{ x }}`;
    const savedTemplate = join(scratch({ "a b.jinja": text }), "a b.jinja");
    const settings = { front: ["printf", "%s|"], args: ["--model", "m", "--chat-template", "old"] };
    const [shell, ...args] = program.writeCommand(settings, { savedTemplate }).words;
    expect(String(execFileSync(shell, [...args, "--port", "1"]))).toBe(
      `--model|m|--port|1|--chat-template|${text}|`,
    );
  });

  it("finds the script of a running server, and its model, from the folder of its process", async () => {
    const folder = scratch({ "bin/mlx_lm.server": "", "own/config.json": {} });
    const script = join(folder, "bin/mlx_lm.server");
    chmodSync(script, 0o755);
    const words = ["python", "bin/mlx_lm.server", "--model", "own", "--port", "81"];
    const find = (isOwn) =>
      localMlx.findCommand({ process: { words, folder, isOwn }, model: { id: "default_model" } });
    expect([81, 8080].map((port) => localMlx.isServer({ words }, port))).toEqual([true, false]);
    expect(await find(true)).toEqual([script, "--model", join(folder, "own"), "--port", "81"]);
    expect(await find(false)).toBeUndefined();
  });
});
