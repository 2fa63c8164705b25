// What differs on Windows and macOS, as far as it can be told from any system.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { printCommand } from "../../src/diagnose/doctor/printed-command.ts";
import { editSwapConfig } from "../../src/engines/llama-cpp/places/swap-config.ts";
import { splitSwapCommand } from "../../src/engines/llama-cpp/server/deployment.ts";
import { isServeCommand } from "../../src/engines/ollama/command.ts";
import { isolatedEnv } from "../../src/engines/ollama/puppet/server.ts";
import { findServeCommand } from "../../src/engines/vllm/command.ts";
import { attachLog } from "../../src/recorder/attach.ts";
import { commandsFor } from "../../src/report/viewer/analysis/commands.ts";
import { flatCacheFolder } from "../../src/templates/flat-cache.ts";
import { readHubModelHeader } from "../../src/templates/hub-model.ts";
import { followLog } from "../../src/util/log-sources.ts";
import { userShell } from "../../src/util/shells/user-shell.ts";
import { headerOnly } from "../doctor/support.js";
import { cleanUp, scratch } from "../support/cli.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const OF_THE_SYSTEM = String.raw`C:\Program Files\WindowsPowerShell\Modules`;

it.each([
  ["linux", {}, "posix"],
  ["darwin", { CONFORM_SHELL: "PowerShell" }, "powershell"],
  ["win32", { PSModulePath: OF_THE_SYSTEM }, "cmd"],
  [
    "win32",
    { PSModulePath: String.raw`C:\Users\a\Documents\WindowsPowerShell\Modules;${OF_THE_SYSTEM}` },
    "powershell",
  ],
  ["win32", { MSYSTEM: "MINGW64" }, "posix"],
])("on %s with %j, the shell is %s", (platform, env, shell) => {
  expect(userShell(env, platform)).toBe(shell);
});

it("refuses a shell that it does not know", () => {
  expect(() => userShell({ CONFORM_SHELL: "fish" })).toThrow("posix, powershell, cmd");
});

it.each([
  ["posix", `SIZE='4 k' server --api-key "\${API_KEY:?}"`],
  [
    "powershell",
    `if (-not $env:API_KEY) { throw 'Set API_KEY first.' }; $env:SIZE = '4 k'; server --api-key "\${env:API_KEY}"`,
  ],
  [
    "cmd",
    '(if not defined API_KEY echo Set API_KEY first.) & set "SIZE=4 k" && if defined API_KEY server --api-key "%API_KEY%"',
  ],
])("the doctor writes a command for %s", async (shell, line) => {
  vi.stubEnv("CONFORM_SHELL", shell);
  const printed = await printCommand([{ name: "SIZE", value: "4 k" }], ["server", "--api-key", "tulip"]);
  expect(printed.line).toBe(line);
});

it("the report's commands lead to the home folder in cmd.exe", () => {
  const [{ line }] = commandsFor({ case: "a", file: "~\\my cases\\a.yaml" }, undefined, { shell: "cmd" });
  expect(line).toContain('conform "%USERPROFILE%\\my cases\\a.yaml" --grep "^a$"');
});

describe("llama-swap's command", () => {
  it.each([
    [String.raw`C:\llama\llama-server.exe -m "D:\my models\a.gguf"`, String.raw`D:\my models\a.gguf`],
    [String.raw`llama-server -m models\a.gguf`, String.raw`models\a.gguf`],
    [String.raw`/opt/llama-server -m /my\ models/a.gguf`, "/my models/a.gguf"],
  ])("%s names its model", (command, model) => {
    expect(splitSwapCommand(command).slice(1)).toEqual(["-m", model]);
  });

  it("gets a new path in the quotes of Windows", () => {
    const add = ["--chat-template-file", String.raw`C:\my fixes\a.jinja`];
    const edited = editSwapConfig("models:\n  a:\n    cmd: llama-server.exe\n", "a", { add, drop: [] });
    expect(edited).toContain(String.raw`--chat-template-file "C:\my fixes\a.jinja"`);
  });
});

it("knows vllm.exe and ollama.exe, and no other program for them", () => {
  const at = (program) => findServeCommand([program, "serve", "org/model"]);
  expect([String.raw`C:\venv\Scripts\VLLM.EXE`, "not-vllm.exe"].map(at)).toEqual([0, -1]);
  const serves = (program) => isServeCommand([program, "serve"]);
  expect([String.raw`C:\Ollama\ollama.exe`, String.raw`ollama\other.exe`].map(serves)).toEqual([true, false]);
});

it("gives the puppet's Ollama the folders that it needs on Windows", () => {
  expect(isolatedEnv("own")).toMatchObject({ TEMP: "own", LOCALAPPDATA: "own", USERPROFILE: "own" });
});

describe("a log in UTF-16", () => {
  const LOG = Buffer.from("\uFEFFsrv  init: ready\r\n", "utf16le");

  it("is refused where it is followed", () => {
    const file = join(scratch({ log: LOG }), "log");
    expect(() => followLog({ file }, {}, () => {})).toThrow("UTF-16");
  });

  it("has its cause named once it appears", async () => {
    const [file, write, onEnd] = [join(scratch({ log: "" }), "log"), vi.fn(), vi.fn()];
    followLog({ file }, { write }, onEnd);
    writeFileSync(file, LOG);
    await expect.poll(() => onEnd.mock.calls).toEqual([[expect.stringContaining("UTF-16")]]);
    expect(write).not.toHaveBeenCalled();
  });

  it("is not attached", async () => {
    await expect(attachLog([], { name: "log", open: () => [LOG] })).rejects.toThrow("UTF-16");
  });
});

describe("the cache of an older llama-server", () => {
  it.each([
    ["linux", { XDG_CACHE_HOME: "xdg" }, join("xdg", "llama.cpp")],
    ["darwin", { XDG_CACHE_HOME: "xdg" }, join(homedir(), "Library", "Caches", "llama.cpp")],
    ["win32", { LOCALAPPDATA: "local" }, join("local", "llama.cpp")],
  ])("has its own place on %s", (platform, env, folder) => {
    expect(flatCacheFolder(env, platform)).toBe(folder);
  });

  it("gives the model that -hf names", async () => {
    const files = { "a_b_sub_m-Q8_0.gguf": headerOnly("eight"), "a_c_m-Q4_K_M.gguf": headerOnly("other") };
    vi.stubEnv("LLAMA_CACHE", scratch(files));
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    for (const named of [{ name: "a/b" }, { name: "a/b", file: "sub/m-Q8_0.gguf" }])
      expect(JSON.stringify(await readHubModelHeader(named))).toContain("eight");
    await expect(readHubModelHeader({ name: "a/b:F16" })).rejects.toThrow("not in the cache");
  });
});
