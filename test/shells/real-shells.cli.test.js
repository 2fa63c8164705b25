// cmd.exe has the same tests in test/windows.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { HOME_FOLDER } from "../../src/util/shells/command.ts";
import { joinCommands, writeCommand } from "../../src/util/shells/write.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { posixShell, powerShell } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { asCommand, sampleCommands } from "./commands.js";

afterAll(cleanUp);

const QUIET = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
const ECHO = `printf '%s\\0' "$NOTE" "$@"; printf '\\1'`;

for (const [shell, program, flags] of [
  ["posix", posixShell, []],
  ["powershell", powerShell, ["-NoProfile", "-NonInteractive", "-File"]],
])
  describeWith([program, posixShell], `a command for ${shell}`, () => {
    function run(write, env = {}) {
      const home = scratch({ "my echo.sh": ECHO });
      const script = join(
        scratch({ "script.ps1": write([posixShell.path, join(home, "my echo.sh")]) }),
        "script.ps1",
      );
      const { status, stdout, stderr } = spawnSync(program.path, [...flags, script], {
        cwd: home,
        env: { ...QUIET, PATH: process.env.PATH, HOME: home, ...env },
        encoding: "utf8",
      });
      const calls = stdout
        .split("\0\x01")
        .slice(0, -1)
        .map((call) => call.split("\0"));
      return { status, stderr, home, calls: calls.map(([value, ...words]) => ({ words, value })) };
    }

    it("hands on every word and variable as it is", () => {
      const samples = sampleCommands(150, ["\n", "\t", "é", "’", "“", "🙂"]);
      const write = (echo) =>
        joinCommands(
          shell,
          samples.map((each) => writeCommand(shell, asCommand(echo, each))),
        );
      expect(run(write).calls).toEqual(samples);
    });

    const withSecret = (echo) =>
      writeCommand(shell, { words: [...echo, ["--key=", { secret: "API_KEY" }], [HOME_FOLDER, "/a b"]] });

    it("fills in a secret and the home folder", () => {
      const { calls, home } = run(withSecret, { API_KEY: "a $b&c" });
      expect(calls).toEqual([{ value: "", words: ["--key=a $b&c", `${home}/a b`] }]);
    });

    it("starts nothing without its secret", () => {
      const { calls, status, stderr } = run(withSecret);
      expect([calls, status === 0]).toEqual([[], false]);
      expect(stderr).toContain("API_KEY");
    });

    it("stops at a step that fails", () => {
      const steps = (echo) => [
        [...echo, "1"],
        [posixShell.path, "-c", "exit 3"],
        [...echo, "2"],
      ];
      const write = (echo) =>
        joinCommands(
          shell,
          steps(echo).map((words) => writeCommand(shell, { words })),
        );
      expect(run(write).calls).toEqual([{ value: "", words: ["1"] }]);
    });
  });
