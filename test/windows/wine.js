// Runs Windows programs under Wine, as scripts/test-windows.sh has set it up.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd, inRepo, isolatedEnv, scratch } from "../support/cli.js";

const { CONFORM_WINDOWS, WINEPREFIX } = process.env;

export const TOOLS = "C:\\my tools";
export const toWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;

export const fromWindows = (word) =>
  /^[A-Z]:\\|\.(?:gguf|jinja)$/.test(word)
    ? word.replaceAll("\\", "/").replace(/^Z:/, "").replace(/^C:/, join(WINEPREFIX, "drive_c"))
    : word;

export const NODE = toWindows(join(CONFORM_WINDOWS, "node", "node.exe"));
export const CONFORM = [NODE, toWindows(inRepo("bin/conform.js"))];

/** Its input and output are files, since Node under Wine cannot use a Unix pipe. */
export function startInWine(words, { cwd = scratch(), env, input = "" } = {}) {
  const folder = scratch({ input });
  const files = [openSync(join(folder, "input"), "r"), openSync(join(folder, "output"), "a")];
  const child = spawn("wine", words, {
    cwd,
    env: { ...process.env, ...isolatedEnv(cwd), ...env },
    stdio: [...files, files[1]],
  });
  for (const file of files) closeSync(file);
  const read = () => readFileSync(join(folder, "output"), "utf8");
  const ended = once(child, "exit").then(([code]) => ({ code, output: read(), cwd }));
  // Wine turns this signal into Ctrl-C.
  function stop() {
    child.kill("SIGINT");
    return ended;
  }
  atEnd(stop);
  return { cwd, read, ended, stop };
}

export const inWine = (words, options) => startInWine(words, options).ended;

/** Types the lines at the prompt of cmd.exe. */
export const typeInCmd = (lines, options) =>
  startInWine(["cmd"], { ...options, input: [...lines, "exit", ""].join("\r\n") });
