import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, scratch } from "../support/cli.js";
import { build, installed, powerShell } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

describeWith([build(9222), powerShell, installed("curl")], "an export for Windows", () => {
  it("has a script that shows the fault in PowerShell, and ends its server", async () => {
    const cwd = scratch({ "case.json": noteCase("  hi") });
    const flags = ["export", "case.json", ...onBuild(9222), "--cuts", "0", "--out", "my [export]"];
    const exported = await conform(flags, { cwd, env: { CONFORM_SHELL: "cmd" } });
    expect(exported.stdout).toMatch(/-File "my \[export\].run.ps1" BIN/);

    const PORT = String(await freePort());
    const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
    const env = { ...process.env, ...quiet, HOME: scratch(), PORT, LLAMA_API_KEY: "for another model" };
    const words = ["-NoProfile", "-File", join(cwd, "my [export]", "run.ps1"), build(9222).path];
    const { stdout, stderr } = spawnSync(powerShell.path, words, { env, encoding: "utf8" });
    expect(stdout, stderr).toContain(String.raw`"arguments":"{\"text\":\" hi\"}"`);
    await expect(fetch(`http://127.0.0.1:${PORT}/health`)).rejects.toThrow();
  });
});
