import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { noteCase } from "./cases.js";
import { conform, scratch, start } from "./cli.js";
import { completion, mockServer } from "./traffic.js";

/** Without its timings, and without the words that started it, which its hints repeat. */
const seenOf = ({ code, stdout, stderr }) => ({
  code,
  stdout: stdout.replace(/[\d.]+ ?m?s\b/g, "").replace(/node \S+conform\.js/g, "conform"),
  stderr,
});

it("gets the same from a process that has run other commands as from a new one", async () => {
  const files = { "cases/a.json": noteCase("a"), "cases/b.json": noteCase("b", { output: "No." }) };
  const codes = [];
  for (const args of [[], ["--no-such-flag"], ["cases/a.json"]]) {
    const warm = await conform(args, { cwd: scratch(files) });
    expect(seenOf(warm)).toEqual(seenOf(await start(args, { cwd: scratch(files) }).ended));
    codes.push(warm.code);
  }
  expect(codes).toEqual([1, 2, 0]);
});

it("takes one command's variables away from the next", async () => {
  const keys = [];
  const { url } = await mockServer(({ headers }, response) => {
    keys.push(headers.authorization);
    response.end(completion({ content: "Hi" }));
  });
  const cwd = scratch({ "cases/a.json": noteCase("a", { output: undefined }) });
  for (const env of [{ CONFORM_API_KEY: "first" }, {}])
    await conform(["--server", url, "--no-stream", "--repeat", "1"], { cwd, env });
  expect(keys).toEqual(["Bearer first", undefined]);
});

it("fails a test whose command crashes, whatever the test asserts", async () => {
  const cwd = scratch({
    "cases/a.json": noteCase("a"),
    "break.mjs": 'process.stdout.write = () => { throw new TypeError("broken"); };',
  });
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(cwd, "break.mjs"))}` };
  await expect(conform([], { cwd, env })).rejects.toThrow(/conform crashed.*broken/s);
});
