import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { run } from "../../src/replay/run.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

async function runOnEcho(key, status, options) {
  vi.stubEnv("CONFORM_API_KEY", key);
  const { url } = await mockServer((_, response) =>
    response.writeHead(status).end(JSON.stringify({ error: { message: "Nobody is called tulip" } })),
  );
  const folder = scratch({ "case.json": { version: 1, request: NOTE_REQUEST } });
  const [json, baseline, lines] = [join(folder, "results.json"), join(folder, "baseline.json"), []];
  const outputs = { json, baseline, updateBaseline: true, print: (line) => lines.push(line) };
  await run({ paths: [join(folder, "case.json")], server: [url], ...outputs, ...options });
  const read = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "");
  return { printed: lines.join("\n"), json: read(json), baseline: read(baseline) };
}

it.each([400, 401])("a key that a server repeats in a bare %i is in no output", async (status) => {
  const outputs = await runOnEcho("tulip", status);
  expect(outputs.printed).toContain("Nobody is called 00000");
  expect(Object.values(outputs).join()).not.toContain("tulip");
});

it("a baseline lacks the key even where nothing is masked", async () => {
  expect((await runOnEcho("tulip", 400, { redact: false })).baseline).toContain("Nobody is called #");
});

it("another service's key is masked in a fingerprint too", async () => {
  vi.stubEnv("HF_TOKEN", "tulip");
  const { json } = await runOnEcho("", 400);
  expect(json).toContain("statement=Nobody is called xxxx1");
  expect(json).not.toContain("tulip");
});

it("the same word stays where it is not the key", async () => {
  for (const output of Object.values(await runOnEcho("rose", 400)))
    expect(output).toContain("Nobody is called tulip");
});
