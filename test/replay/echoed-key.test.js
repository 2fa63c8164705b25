import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { run } from "../../src/replay/run.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

it.each([
  ["tulip", 400, "xxxx1"],
  ["tulip", 401, "xxxx1"],
  ["dummy", 400, "dummy"],
])("a server that repeats the key %s in a bare %i is shown to have said %s", async (key, status, shown) => {
  vi.stubEnv("CONFORM_API_KEY", key);
  const { url } = await mockServer((_, response) =>
    response.writeHead(status).end(JSON.stringify({ error: { message: `Nobody is called ${key}` } })),
  );
  const folder = scratch({ "case.json": { version: 1, request: NOTE_REQUEST } });
  const [json, lines] = [join(folder, "results.json"), []];
  await run({ paths: [join(folder, "case.json")], server: [url], json, print: (line) => lines.push(line) });
  for (const output of [lines.join("\n"), readFileSync(json, "utf8")])
    expect(new Set(output.match(/(?<=Nobody is called )\w+/g))).toEqual(new Set([shown]));
});
