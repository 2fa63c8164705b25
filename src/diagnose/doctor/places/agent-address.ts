// Where each agent's own settings hold the address of its server.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Step } from "../../../engines/places.js";

interface AddressSetting {
  file: string;
  key: string;
  /** What follows the server's address. */
  path: string;
}

const folderOf = (variable: string, ...usual: string[]): string =>
  resolve(process.env[variable] || join(homedir(), ...usual));

const SETTINGS: Record<string, () => AddressSetting> = {
  "claude-code": () => ({
    file: join(folderOf("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
    key: "env.ANTHROPIC_BASE_URL",
    path: "",
  }),
  codex: () => ({
    file: join(folderOf("CODEX_HOME", ".codex"), "config.toml"),
    key: "model_providers.PROVIDER.base_url",
    path: "/v1",
  }),
  opencode: () => ({
    file: join(folderOf("XDG_CONFIG_HOME", ".config"), "opencode", "opencode.json"),
    key: "provider.PROVIDER.options.baseURL",
    path: "/v1",
  }),
  pi: () => ({
    file: join(folderOf("PI_CODING_AGENT_DIR", ".pi", "agent"), "models.json"),
    key: "providers.PROVIDER.baseUrl",
    path: "/v1",
  }),
  "qwen-code": () => ({
    file: join(homedir(), ".qwen", "settings.json"),
    key: "the model's baseUrl under modelProviders",
    path: "/v1",
  }),
  hermes: () => ({ file: join(homedir(), ".hermes", "config.yaml"), key: "model.base_url", path: "/v1" }),
  cline: () => ({
    file: join(homedir(), ".cline", "data", "settings", "providers.json"),
    key: "providers.PROVIDER.settings.baseUrl",
    path: "/v1",
  }),
};

export function pointAgentsAt(origin: string, agents: readonly string[]): Step[] {
  const known = agents.filter((agent) => Object.hasOwn(SETTINGS, agent));
  const settings = known.flatMap((agent) => SETTINGS[agent]?.() ?? []);
  const others = known.length < agents.length || agents.length === 0;
  return [
    ...settings.map(({ file, key, path }) => ({ text: `In ${file}, set ${key} to ${origin}${path}.` })),
    ...(others ? [{ text: `Point your agent at ${origin}, in place of the server's own address.` }] : []),
  ];
}
