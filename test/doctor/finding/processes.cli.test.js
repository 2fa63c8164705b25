// The process behind a port, and which programs may be run because of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { findWithProc, readGroups } from "../../../src/util/processes/linux.ts";
import { findListeners } from "../../../src/util/processes/listeners.ts";
import { trustedProgram } from "../../../src/util/processes/local-process.ts";
import { findWithLsof, splitJoinedWords } from "../../../src/util/processes/unix.ts";
import { readListeners, splitWindowsLine } from "../../../src/util/processes/windows.ts";
import { atEnd, cleanUp, scratch } from "../../support/cli.js";
import { installed } from "../../support/needs.js";

afterAll(cleanUp);

const LISTENER =
  "require('net').createServer().listen(0, '127.0.0.1', function () { console.log(this.address().port) })";

describe.each([
  ["/proc", findWithProc, process.platform === "linux"],
  ["lsof", findWithLsof, Boolean(installed("lsof").path)],
])("through %s", (_, find, isThere) => {
  it.runIf(isThere)(
    "a listener is found with its words, folder and variables, at its own address only",
    async () => {
      const folder = realpathSync(scratch({ "listen.cjs": LISTENER }));
      const args = ["listen.cjs", "-m", "my model.gguf", "--kwargs", '{"a": 1}'];
      const child = spawn(process.execPath, args, { cwd: folder, env: { SIZE: "4 k", OTHER: "1" } });
      atEnd(() => child.kill());
      const port = Number(await once(child.stdout, "data"));
      expect(await findListeners(new URL(`http://localhost:${port}`), find)).toMatchObject([
        {
          pid: child.pid,
          isOwn: true,
          executable: realpathSync(process.execPath),
          words: [process.execPath, ...args],
          folder,
          variables: { SIZE: "4 k" },
          parent: { pid: process.pid },
        },
      ]);
      expect(await findListeners(new URL(`http://127.0.0.2:${port}`), find)).toEqual([]);
    },
  );
});

it("a program's path may have spaces in what ps prints", () => {
  expect(splitJoinedWords("/My Apps/ollama serve", "/My Apps/ollama")).toEqual(["/My Apps/ollama", "serve"]);
});

it("a command line of Windows keeps its backslashes", () => {
  const line = String.raw`"C:\Program Files\llama-server.exe" -m \\nas\m.gguf --dir "C:\a b\\" --kwargs "{\"a\": 1}"`;
  const words = [
    "C:\\Program Files\\llama-server.exe",
    "-m",
    "\\\\nas\\m.gguf",
    "--dir",
    "C:\\a b\\",
    "--kwargs",
    '{"a": 1}',
  ];
  expect(splitWindowsLine(line)).toEqual(words);
  const output = JSON.stringify([{ address: "::", holder: { pid: 4, line, isOwn: true }, parent: null }]);
  expect(readListeners(output)).toMatchObject([{ address: "::", process: { pid: 4, words } }]);
  expect(readListeners("")).toEqual([]);
});

it.each([
  ["/system.slice/ollama.service", 1, { service: { unit: "ollama.service", isUserUnit: false } }],
  [
    "/user.slice/user@1000.service/app.slice/llm.service",
    1,
    { service: { unit: "llm.service", isUserUnit: true } },
  ],
  ["/user.slice/user@1000.service/app.slice/terminal.service", 77, {}],
  ["/user.slice/user@1000.service/app.slice/tab.scope", 1, {}],
  [`/system.slice/docker-${"ab".repeat(32)}.scope`, 77, { container: { id: "abababababab" } }],
])("the control group %s with the parent %i gives %j", (group, pid, place) => {
  expect(readGroups(`0::${group}\n`, "0::/\n", { pid, words: ["bash"] })).toEqual(place);
});

it("another user's program, or a container's, is never run", () => {
  const found = { executable: process.execPath, words: [], isOwn: true };
  vi.stubEnv("PATH", "");
  expect(trustedProgram(found)).toBe(process.execPath);
  expect(trustedProgram({ ...found, container: {} })).toBeUndefined();
  expect(trustedProgram({ ...found, isOwn: false })).toBeUndefined();
  vi.stubEnv("PATH", dirname(process.execPath));
  expect(trustedProgram({ isOwn: false, words: [`/theirs/${basename(process.execPath)}`] })).toBe(
    process.execPath,
  );
  vi.unstubAllEnvs();
});
