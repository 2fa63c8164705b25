import { once } from "node:events";
import { appendFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { Follower } from "../../dist/replay/follow.js";
import { cleanUp, conform, inRepo, scratch, start } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion } from "../support/traffic.js";

afterAll(cleanUp);

async function view(files, ...args) {
  const run = start(["view", ...args], { cwd: scratch(files) });
  const [url] = await run.waitFor(/http:\S+/);
  return { ...run, url };
}

it("serves the last report, as it is now, under the names of loopback alone", async () => {
  const { url, cwd } = await view({ "reports/index.html": "first" });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  writeFileSync(join(cwd, "reports/index.html"), "second");
  expect(await (await fetch(url)).text()).toBe("second");
  const statusAs = async (host) =>
    (await once(get(url, { headers: { host } }), "response"))[0].resume().statusCode;
  expect([await statusAs("localhost:9"), await statusAs("localhost.example")]).toEqual([200, 403]);
  expect((await fetch(`${url}index.html`)).status).toBe(404);
});

it("judges an import", async () => {
  const { url } = await view({ "t.json": har({ reply: completion({ content: "" }) }) }, "t.json");
  const entries = async () => (await fetch(`${url}entries`)).text();
  await expect.poll(entries, { timeout: 60_000 }).toContain("#1");
  expect(await entries()).toMatch(/"case":"t.json#1".*"rule":"empty-reply"/);
});

it.each([
  [["--demo", "recordings"], {}, /--demo takes no path/],
  [["gone.jsonl"], {}, /cannot read gone.jsonl: no such file/],
  [["cases"], { "cases/a.yaml": "" }, /holds cases, not results/],
  [["a.json"], { "a.json": "{}" }, /a.json is no results file/],
  [["a.jsonl"], { "a.jsonl": "{}\n" }, /a.jsonl:1: not a conform recording/],
])("says why it cannot view %j", async (args, files, message) => {
  expect(await conform(["view", ...args], { cwd: scratch(files) })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

it("follows a recording that grows in any steps, and gives each exchange once, with its evidence", async () => {
  const whole = readFileSync(inRepo("test/samples/recording-v1.jsonl"));
  const file = join(scratch({ "r.jsonl": "" }), "r.jsonl");
  const { signal } = new AbortController();
  const following = (seen, warnings = []) =>
    new Follower(
      [file],
      (exchange) => seen.push(exchange),
      (message) => warnings.push(message),
    );
  const [seen, warnings, atOnce] = [[], [], []];
  const follower = following(seen, warnings);
  for (let at = 0; at < whole.length; at += 500) {
    appendFileSync(file, whole.subarray(at, at + 500));
    await follower.catchUp(signal);
  }
  utimesSync(file, 0, 0);
  await follower.catchUp(signal);
  await following(atOnce).catchUp(signal);
  expect(atOnce.filter(({ raw }) => raw).length).toBeGreaterThan(1);
  expect(seen).toEqual(atOnce);
  expect(warnings).toEqual([]);
});
