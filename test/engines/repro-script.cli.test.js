// An export's run.sh, on a server that only tells what it was given.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { writeShellScript } from "../../src/engines/repro-script.ts";
import { freePort } from "../../src/engines/server-process.ts";
import { scratch } from "../support/cli.js";
import { installed, posixShell } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { mockServer } from "../support/traffic.js";

const SERVER = `
const { argv, env } = process;
const told = JSON.stringify([argv[2], env.SERVER_KEY, env.QUIET]);
require("node:http").createServer((_, response) => response.end(told)).listen(argv.at(-1), "127.0.0.1");`;

function runScript(env) {
  const folder = scratch({
    "server.cjs": SERVER,
    "expected.json": "{}",
    "request.json": "{}",
    "run.sh": writeShellScript({
      program: "node",
      about: "It has no model.",
      args: ["server.cjs", "it's $HOME"],
      settingsPrefix: "SERVER_",
      variables: { QUIET: "1" },
      readyPath: "/health",
      posts: [["request.json", "/chat"]],
    }),
  });
  return promisify(execFile)("sh", [join(folder, "run.sh"), process.execPath], {
    env: { PATH: process.env.PATH, ...env },
  });
}

describeWith([posixShell, installed("curl")], "run.sh", () => {
  it("reaches its own server, past the user's proxy and without the user's settings", async () => {
    const proxy = await mockServer((_, response) => response.end("from the proxy"));
    const { stdout } = await runScript({ PORT: await freePort(), http_proxy: proxy.url, SERVER_KEY: "a" });
    expect(stdout).toContain(`== request.json on /chat\n["it's $HOME",null,"1"]\nHTTP 200\n`);
  });

  it("refuses a port that another server has, even one that is not healthy", async () => {
    const other = await mockServer((_, response) => response.writeHead(404).end());
    await expect(runScript({ PORT: new URL(other.url).port })).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is in use"),
    });
  });
});
