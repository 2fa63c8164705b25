// A stand-in for the hub, since a test cannot make the real one gate a model or go away.
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { hubTemplate } from "../../src/templates/hub.ts";
import { cleanUp, conform, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { deadAddress } from "../support/reserved-port.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { mockServer } from "../support/traffic.js";

const FILES = {
  "/org/listed/resolve/main/tokenizer_config.json": JSON.stringify({
    chat_template: [
      { name: "default", template: "plain" },
      { name: "tool_use", template: "with tools" },
    ],
  }),
  "/org/bare/resolve/main/tokenizer_config.json": "{}",
  "/Qwen/Qwen3-Coder-30B-A3B-Instruct/resolve/main/chat_template.jinja": TEST_TEMPLATE,
};

let env;
beforeAll(async () => {
  const hub = await mockServer(({ url, headers }, response) => {
    if (url.includes("gated") || url.includes("meta-llama"))
      response.writeHead(headers.authorization === "Bearer token" ? 200 : 401).end("secret");
    else response.writeHead(FILES[url] ? 200 : 404).end(FILES[url]);
  });
  env = {
    HF_ENDPOINT: hub.url,
    HF_HUB_OFFLINE: "",
    TRANSFORMERS_OFFLINE: "",
    HF_HUB_DISABLE_IMPLICIT_TOKEN: "",
  };
});
afterAll(cleanUp);

it("fetches the template for tool use once, and then works offline", async () => {
  const cwd = scratch();
  expect((await conform(["template", "org/listed"], { cwd, env })).stdout).toBe("with tools");
  expect((await conform(["template", "org/listed"], { cwd })).stdout).toBe("with tools");
});

it("says what to do about a gated model, a model without a template, and no network", async () => {
  const dead = await deadAddress();
  expect((await conform(["template", "org/gated"], { env })).stderr).toContain(
    "If it is gated, accept its licence there and set HF_TOKEN",
  );
  expect((await conform(["template", "org/gated"], { env: { ...env, HF_TOKEN: "token" } })).stdout).toBe(
    "secret",
  );
  expect((await conform(["template", "org/bare"], { env })).stderr).toContain("has no chat template");
  expect(await conform(["template", "org/listed"], { env: { ...env, HF_ENDPOINT: dead } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("(connection refused). Are you offline?"),
  });
});

afterEach(() => vi.unstubAllEnvs());

/** Downloads in this process, for a user whose home folder has these files. */
function downloadAs(model, settings, files) {
  const home = scratch(files);
  const unset = { HF_TOKEN: "", HUGGING_FACE_HUB_TOKEN: "", HF_HOME: "", HF_TOKEN_PATH: "" };
  const all = { ...env, ...unset, HOME: home, XDG_CACHE_HOME: join(home, ".cache"), ...settings };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  return hubTemplate(model);
}

it.each([
  ...["1", "true", "True", "YES", "on"].map((value) => ["HF_HUB_OFFLINE", value]),
  ["TRANSFORMERS_OFFLINE", "1"],
])("downloads nothing with %s=%s", async (name, value) => {
  await expect(downloadAs("org/listed", { [name]: value })).rejects.toThrow(`${name} is set`);
});

it.each(["0", "false", "off"])("downloads with HF_HUB_OFFLINE=%s", async (value) => {
  expect(await downloadAs("org/listed", { HF_HUB_OFFLINE: value })).toBe("with tools");
});

const SAVED = ".cache/huggingface/token";

it.each([
  [{}, { [SAVED]: "token\r\n" }],
  [{ HF_HOME: "~/hf" }, { "hf/token": "token", [SAVED]: "old" }],
  [{ HF_TOKEN_PATH: "~/mine" }, { mine: "token", [SAVED]: "old" }],
  [{ HF_TOKEN: "token" }, { [SAVED]: "old" }],
  [{ HUGGING_FACE_HUB_TOKEN: "token" }, {}],
])("finds the token with %j and %j", async (settings, files) => {
  expect(await downloadAs("org/gated", settings, files)).toBe("secret");
});

it("keeps the saved token back on request, and says when one was refused", async () => {
  const withheld = downloadAs("org/gated", { HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" }, { [SAVED]: "token" });
  await expect(withheld).rejects.toThrow("set HF_TOKEN");
  await expect(downloadAs("org/gated", {}, { [SAVED]: "old" })).rejects.toThrow("token is still valid");
});

describeWith([build(9222)], "a user with only a binary", () => {
  const run = (grep) => results(["--llama-server", build(9222).path, "--grep", grep], { env });

  it("gets a puppet run of the bundled cases, less the gated ones", async () => {
    const { code, results: all } = await run("(llama3|qwen3-coder)/one-call");
    expect([code, ...all.map(({ status }) => status)]).toEqual([0, "skip", "pass"]);
  });

  it("does not get a green run when no template could be had", async () => {
    expect((await run("llama3/one-call")).code).toBe(2);
  });
});
