import { join } from "node:path";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { pointAgentsAt } from "../../src/diagnose/doctor/agent-settings.ts";
import { findAgents } from "../../src/diagnose/doctor/finding/installed-agents.ts";
import { cleanUp, scratch } from "../support/cli.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const ADDRESS = "http://127.0.0.1:1/v1";
const READ = /^(?:QWEN|HERMES|CLINE|OPENAI|LOCALAPPDATA)/;

function find(client, files, variables = {}) {
  const home = scratch(files);
  for (const name of Object.keys(process.env)) if (READ.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, USERPROFILE: home, PATH: "", ...variables }))
    vi.stubEnv(name, value);
  const warnings = [];
  return { ...findAgents((text) => warnings.push(text)).find((agent) => agent.client === client), warnings };
}

const QWEN_PROVIDERS = {
  modelProviders: { openai: [{ id: "small", baseUrl: ADDRESS, envKey: "OWN_KEY" }] },
  model: { name: "small" },
  env: { OWN_KEY: "k" },
};
const CLINE_PROVIDERS = {
  lastUsedProvider: "own",
  providers: {
    own: { settings: { baseUrl: ADDRESS, apiKey: "k", model: "small" } },
    hosted: { settings: {} },
  },
};

it.for([
  ["qwen-code", { ".qwen/settings.json": JSON.stringify(QWEN_PROVIDERS) }],
  [
    "qwen-code",
    { ".qwen/.env": `\uFEFFOPENAI_BASE_URL=${ADDRESS}\r\n\r\nOPENAI_MODEL="small"\r\nOPENAI_API_KEY=k\r\n` },
  ],
  [
    "hermes",
    {
      ".hermes/config.yaml": `model:\n  default: small\n  base_url: ${ADDRESS}\n  api_key: \${OWN_KEY}\n`,
      ".hermes/.env": "OWN_KEY=k\n",
    },
  ],
  ["cline", { ".cline/data/settings/providers.json": JSON.stringify(CLINE_PROVIDERS) }],
])("finds the address, model and key of %s (%#)", ([client, files]) => {
  expect(find(client, files).providers).toEqual([{ address: ADDRESS, model: "small", key: "k" }]);
});

it("does not take OPENAI_BASE_URL alone for a sign of Qwen Code", () => {
  expect(find("qwen-code", {}, { OPENAI_BASE_URL: ADDRESS }).isInstalled).toBe(false);
});

it("names the line of broken YAML, and does not quote it", () => {
  const { warnings } = find("hermes", { ".hermes/config.yaml": "model:\n  api_key: open: sesame\n" });
  expect(warnings).toEqual([expect.stringMatching(/config\.yaml .*line 2 is not YAML$/)]);
});

it.for([
  ["qwen-code", "QWEN_HOME", "settings.json"],
  ["hermes", "HERMES_HOME", "config.yaml"],
  ["cline", "CLINE_DATA_DIR", "settings/providers.json"],
])("has %s changed in the file that it reads, under %s", ([client, variable, file]) => {
  const folder = scratch();
  find(client, {}, { [variable]: folder });
  expect(pointAgentsAt("http://box", "/v1", [client])[0].text).toContain(`In ${join(folder, file)}, `);
});
