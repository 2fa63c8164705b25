import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { afterAll, describe, expect, it, vi } from "vitest";
import { readRecording } from "../../src/traffic/recording/reader.ts";
import { atEnd, cleanUp, inRepo, isolatedEnv, scratch } from "../support/cli.js";
import { reservedPort } from "../support/reserved-port.js";
import { completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const FULL_DISK = "/dev/full";
const CLOSED_PIPE = "a closed pipe";

/** `outputs` are the two files for its output, or `CLOSED_PIPE`. */
function startRedirected(args, cwd, outputs) {
  const files = outputs.map((name) => (name === CLOSED_PIPE ? "pipe" : openSync(resolve(cwd, name), "a")));
  const child = spawn(process.execPath, [inRepo("bin/conform.js"), ...args], {
    cwd,
    env: { ...process.env, ...isolatedEnv(cwd) },
    stdio: ["ignore", ...files],
  });
  for (const file of files) if (file !== "pipe") closeSync(file);
  for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
  atEnd(() => child.kill());
  return { child, exitCode: once(child, "close").then(([code]) => code) };
}

describe.skipIf(!existsSync(FULL_DISK))(`output that cannot be written (needs ${FULL_DISK})`, () => {
  it.for([
    ["out.log", "out.log", /Recorded 2 exchanges/],
    [FULL_DISK, "out.log", /cannot write to the standard output: the disk is full/],
    [FULL_DISK, FULL_DISK, /^$/],
    [CLOSED_PIPE, CLOSED_PIPE, /^$/],
  ])("the recorder forwards and records with its output in %s and %s", async ([stdout, stderr, logged]) => {
    const reply = completion({ content: "Hi" });
    const { url } = await mockServer((_, response) => response.end(reply));
    const [cwd, port] = [scratch({ "out.log": "" }), await reservedPort()];
    const args = ["record", "--upstream", url, "--port", `${port}`];
    const { child, exitCode } = startRedirected(args, cwd, [stdout, stderr]);
    const request = { method: "POST", body: JSON.stringify(NOTE_REQUEST) };
    const ask = async () => (await fetch(`http://127.0.0.1:${port}/v1/chat/completions`, request)).text();

    // It cannot say that it is ready, but it makes its folder once it listens.
    const folder = join(cwd, "recordings");
    await vi.waitUntil(() => existsSync(folder), { timeout: 30_000 });
    expect([await ask(), await ask()]).toEqual([reply, reply]);
    child.kill("SIGINT");
    expect(await exitCode).toBe(0);
    const file = readdirSync(folder).find((name) => name.endsWith(".jsonl"));
    expect(await Readable.from(readRecording(join(folder, file))).toArray()).toHaveLength(2);
    expect(readFileSync(join(cwd, "out.log"), "utf8")).toMatch(logged);
  });

  it.for([
    [FULL_DISK, 2, /^conform: cannot write to the standard output: the disk is full\n$/],
    [CLOSED_PIPE, 0, /^$/],
  ])("a command whose result goes to %s exits with %i", async ([stdout, code, logged]) => {
    const cwd = scratch({ "raw.txt": "Hi" });
    const { exitCode } = startRedirected(["parse", "raw.txt", "--format", "hermes"], cwd, [
      stdout,
      "out.log",
    ]);
    expect(await exitCode).toBe(code);
    expect(readFileSync(join(cwd, "out.log"), "utf8")).toMatch(logged);
  });
});
