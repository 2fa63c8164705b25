import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { atEnd, scratch } from "./cli.js";
import { mitmdump } from "./needs.js";

/** Gives the folder with `flows` and `dump.har`. `send` gets the proxy's address, and the folder of its certificates. */
export async function throughMitmproxy(upstream, options, send) {
  const [cwd, confdir, port] = [scratch(), scratch(), await freePort()];
  const settings = [`confdir=${confdir}`, "hardump=dump.har", ...options].flatMap((setting) => [
    "--set",
    setting,
  ]);
  const child = spawn(
    mitmdump.path,
    [
      "--mode",
      `reverse:${upstream}`,
      "--listen-host",
      "127.0.0.1",
      "-p",
      `${port}`,
      "-w",
      "flows",
      ...settings,
    ],
    { cwd, stdio: "ignore" },
  );
  atEnd(() => child.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(() => fetch(`${url}/health`), { timeout: 60_000 }).toBeTruthy();
  await send(url, confdir);
  child.kill("SIGINT");
  await once(child, "exit");
  return cwd;
}
