// How conform starts a server: its port, its key and its complaints.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Binary } from "../../src/engines/llama-cpp/puppet/binary.ts";
import { OwnServer } from "../../src/engines/llama-cpp/puppet/own-server.ts";
import { readApiKey } from "../../src/engines/llama-cpp/server/launch.ts";
import { freePort } from "../../src/engines/server-process.ts";
import { vllmEngine } from "../../src/engines/vllm/engine.ts";
import { program } from "../support/captured-replies.js";
import { atEnd, scratch } from "../support/cli.js";

const LISTEN = `require("node:http").createServer((_, response) => response.end()).listen(process.argv.at(-1), "127.0.0.1");`;
const PORT_TAKEN = "couldn't bind HTTP server socket";

/** A llama-server whose first starts end with these words. */
function failingAtFirst(times, words) {
  const folder = scratch({
    "server.cjs": `
      const fs = require("node:fs");
      fs.appendFileSync(__dirname + "/starts", ".");
      if (fs.statSync(__dirname + "/starts").size <= ${times}) console.error(${JSON.stringify(words)});
      else ${LISTEN}`,
  });
  const binary = new Binary(program(process.execPath, join(folder, "server.cjs")));
  return {
    start: () => OwnServer.start(binary, { gguf: Buffer.alloc(0), args: [] }),
    countStarts: () => readFileSync(join(folder, "starts")).length,
  };
}

it("gives no port to two servers that have yet to take theirs", async () => {
  const ports = new Set();
  for (let asked = 0; asked < 250; asked++) ports.add(await freePort());
  expect(ports.size).toBe(250);
});

it("starts a llama-server of its own again if another program has taken the port", async () => {
  const { start, countStarts } = failingAtFirst(1, PORT_TAKEN);
  const server = await start();
  atEnd(() => server.stop());
  expect([server.alive, countStarts()]).toEqual([true, 2]);
});

it.each([
  ["error: invalid argument", 1],
  [PORT_TAKEN, 3],
])("gives up on one that always says %j, after %i of its starts", async (words, starts) => {
  const { start, countStarts } = failingAtFirst(Infinity, words);
  await expect(start()).rejects.toThrow(words);
  expect(countStarts()).toBe(starts);
});

it("takes a key of llama-server's, and no comment, from its flags", () => {
  const file = join(scratch({ keys: "# The team's, for now\r\n\r\nfirst\r\nsecond\r\n" }), "keys");
  const commands = [["--api-key-file", file], ["--api-key", "first,second"], ["--api-key", "#1"], []];
  expect(commands.map(readApiKey)).toEqual(["first", "first", "#1", undefined]);
});

it("passes vLLM's complaints on as the text that they are", async () => {
  const lines = "INFO 01-02 It starts\nWARNING 01-02 No file /modèles/🌱";
  const folder = scratch({ "vllm.cjs": `console.log(${JSON.stringify(lines)}); ${LISTEN}` });
  const complaints = [];
  const upstream = await vllmEngine.launch([process.execPath, join(folder, "vllm.cjs")], 0, {
    signal: new AbortController().signal,
    onComplaint: (text) => complaints.push(text),
  });
  await upstream.close();
  expect(complaints).toEqual(["WARNING 01-02 No file /modèles/🌱"]);
});
