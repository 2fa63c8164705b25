// Secrets and names in odd places: what a server says when it turns the doctor away, and unusual paths.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { withoutHome, withPortableHome } from "../../src/cases/redaction/own-paths.ts";
import { Redactor } from "../../src/cases/redaction/redactor.ts";
import { doctor } from "../../src/index.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { mockServer } from "../support/traffic.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const GATEWAY_KEY = `sk-${"Zq81Xk29vB7a".repeat(2)}`;

it.each([true, false])("with redact %s, a refusal's secrets are masked or kept", async (redact) => {
  const { url } = await mockServer(
    ({ headers }, response) => {
      const message = `Got ${headers.authorization}, and tried ${GATEWAY_KEY}`;
      response.writeHead(400).end(JSON.stringify({ error: { message } }));
    },
    { models: ["m"] },
  );
  const html = join(scratch({ "older.html": "works" }), "older.html");
  const server = [url.replace("//", "//bob:tulip@")];
  const options = { server, client: ["pi"], html, redact };
  const { message } = await doctor(options).catch((error) => error);
  expect(message).toMatch(/Got Basic/);
  const kept = [message.includes(btoa("bob:tulip")), readFileSync(html, "utf8").includes(GATEWAY_KEY)];
  expect(kept).toEqual([!redact, !redact]);
});

it.each([
  ["zelda", "~/bin/server"],
  ["link", "/data/users/zelda/bin/server"],
])("a home outside /home is shortened only if it is named after its user: %s", (name, shown) => {
  for (const variable of ["HOME", "USERPROFILE"]) vi.stubEnv(variable, "/data/users/zelda");
  vi.stubEnv("USER", name);
  const path = "/data/users/zelda/bin/server";
  expect([withoutHome(path), withPortableHome(path)]).toEqual([shown, shown]);
});

it.each([
  ["~/.claude/projects/-home-zelda-shop/a.jsonl", "~/.claude/projects/-home-user1-shop/a.jsonl"],
  ["~/.pi/agent/sessions/--Users-zelda--/a.jsonl", "~/.pi/agent/sessions/--Users-user1--/a.jsonl"],
  ["projects\\C--Users-zelda-shop\\memory", "projects\\C--Users-user1-shop\\memory"],
  ["src/my-home-page/a.css --home-dir", "src/my-home-page/a.css --home-dir"],
])("a home that an agent has made a folder's name of is masked: %s", async (text, masked) => {
  const redactor = new Redactor();
  await redactor.learn(text);
  expect(redactor.redact(text)).toBe(masked);
});
