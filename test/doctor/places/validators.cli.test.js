// What the doctor writes, as read by the programs that it is written for.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, expect, it } from "vitest";
import { writeSeparateProxy } from "../../../src/diagnose/doctor/places/proxy.ts";
import { wordsOfShellLine } from "../../../src/util/text.ts";
import { cleanUp, scratch } from "../../support/cli.js";
import { compose, installed, posixShell, systemdAnalyze } from "../../support/needs.js";
import { describeWith } from "../../support/suite.js";
import {
  AWKWARD,
  inspected,
  LLAMA,
  running,
  SECRET,
  withPrograms,
  writeEdit,
  writeSteps,
} from "./support.js";

afterAll(cleanUp);
beforeEach(() => withPrograms());

const PROXY = {
  words: ["conform", "proxy", "--config", "/my $fixes/a.yaml"],
  files: ["/my $fixes/a.yaml"],
  agents: [],
};
const writeProxy = (server) => writeSteps(server, (context) => writeSeparateProxy(PROXY, context));

describeWith([systemdAnalyze], "systemd", () => {
  const place = { kind: "systemd", unit: "chat.service", isUserUnit: false };

  /** At its level of debugging, it prints the unit as it has understood it. */
  function verify(files) {
    const unit = join(scratch(files), "chat.service");
    const run = (env) =>
      spawnSync(systemdAnalyze.path, ["verify", "--man=no", "--generators=no", unit], {
        encoding: "utf8",
        env,
      });
    const { status, stderr } = run({});
    expect([status, stderr.split("\n").filter((line) => line.includes("chat.service"))]).toEqual([0, []]);
    return run({ SYSTEMD_LOG_LEVEL: "debug" }).stdout;
  }

  it("reads each value of a drop-in as it was", async () => {
    const server = running("llama.cpp", place, { words: [...LLAMA, "--api-key", SECRET] });
    const change = { add: ["--alias", AWKWARD, "--stop", ";"], variables: { NOTE: AWKWARD }, unset: ["OLD"] };
    const { file } = (await writeEdit(server, change)).at(-1);
    const understood = verify({
      "chat.service": "[Service]\nExecStart=/bin/false\n",
      "chat.service.d/fix.conf": readFileSync(file, "utf8"),
    });
    expect(understood).toContain(`Environment: NOTE=${AWKWARD}\n`);
    const [, line] = /ExecStart:\n\s*Command Line: (.*)\n(?!\s*Command Line)/.exec(understood);
    // It turns $$ into $ only when it starts the command.
    const { stdout } = spawnSync("/bin/sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" });
    const words = stdout.replaceAll("$$", "$").trimEnd().split("\n");
    expect(words).toEqual([...LLAMA, "--api-key", `\${API_KEY}`, ...change.add]);
    expect(line.replaceAll("\\", "")).toContain(`$$HOME $\${PORT}`);
  });

  it("accepts the proxy's own unit", async () => {
    const [{ file }] = await writeProxy(running("ollama", place));
    expect(verify({ "chat.service": readFileSync(file, "utf8") })).toContain(
      "--upstream http://127.0.0.1:8080",
    );
  });
});

describeWith([compose], "Compose", () => {
  const OWN = "services:\n  chat:\n    image: chat\n    read_only: true\n    command: [-c, '4096']\n";

  function serve(args) {
    const folder = scratch({ "compose.yaml": OWN });
    withPrograms({ docker: inspected({ args, folder }) });
    return running("llama.cpp", { kind: "container", id: "0123456789ab" });
  }

  /** The printed command with `config` in place of `up`, which needs no daemon. */
  function merge({ commands: [line] }, env) {
    const words = wordsOfShellLine(line);
    const args = [...words.slice(2, words.indexOf("up")), "config", "--format", "json"];
    const { stdout } = spawnSync(compose.path, args, { encoding: "utf8", env: { HOME: scratch(), ...env } });
    // It prints a file that can be read again, with $$ for each $.
    return stdout && JSON.parse(stdout.replaceAll("$$", "$")).services;
  }

  it("merges an override with each value as it was, and refuses it without the key", async () => {
    const change = {
      add: ["--ctx-size", "32768", "--alias", AWKWARD],
      variables: { NOTE: AWKWARD, ON: "no" },
    };
    const step = (await writeEdit(serve(["-c", "4096", "--api-key", SECRET]), change)).at(-1);
    expect(readFileSync(step.file, "utf8")).not.toContain(SECRET);
    expect(merge(step, { API_KEY: SECRET }).chat).toMatchObject({
      read_only: true,
      command: ["--api-key", SECRET, ...change.add],
      environment: change.variables,
    });
    expect(merge(step)).toBe("");
  });

  it("publishes the proxy only to this machine", async () => {
    const [step] = await writeProxy(serve([]));
    const { ports, command, volumes } = merge(step)["conform-proxy"];
    expect(ports).toMatchObject([{ host_ip: "127.0.0.1", published: "8090" }]);
    expect(command.at(-1)).toBe("http://chat:9000");
    expect(volumes[1]).toMatchObject({ source: PROXY.files[0], target: command[4], read_only: true });
  });
});

const patch = installed("patch");

describeWith([patch, posixShell], "patch", () => {
  it.each([
    ["as it is", (text) => text],
    ["with CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("applies a diff to a file %s, which the doctor has left alone", async (_, saved) => {
    const before = saved("[coder]\nmodel = a.gguf\nc = 4096\n");
    const file = join(scratch({ "my models.ini": before }), "my models.ini");
    const server = running("llama.cpp", { kind: "router", model: "coder", file });
    const [{ commands }] = await writeEdit(server, { add: ["--ctx-size", "32768"] });
    expect(readFileSync(file, "utf8")).toBe(before);
    expect(spawnSync("/bin/sh", ["-c", commands[0]], { env: { PATH: dirname(patch.path) } }).status).toBe(0);
    expect(readFileSync(file, "utf8")).toBe(saved("[coder]\nmodel = a.gguf\nctx-size = 32768\n"));
  });
});
