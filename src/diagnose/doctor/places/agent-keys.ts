// The file and the keys of each agent's own settings. PROVIDER and MODEL stand for the names that the user has chosen.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { withPortableHome } from "../../../cases/redaction/own-paths.js";
import type { Step } from "../../../engines/places.js";

interface AgentKeys {
  findFile(): string;
  address: string;
  /** It adds `/v1` to the address itself. */
  addsVersion?: boolean;
  replyLimit?: string;
  /** The key and the value that keep images from the model. */
  noImages?: string;
}

const folderOf = (variable: string, ...usual: string[]): string =>
  resolve(process.env[variable] || join(homedir(), ...usual));

function findOpencodeFile(): string {
  const usual = join(folderOf("XDG_CONFIG_HOME", ".config"), "opencode", "opencode.json");
  return resolve(process.env.OPENCODE_CONFIG || usual);
}

const AGENT_KEYS = new Map<string, AgentKeys>(
  Object.entries({
    "claude-code": {
      findFile: () => join(folderOf("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
      address: "env.ANTHROPIC_BASE_URL",
      addsVersion: true,
      replyLimit: "env.CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    },
    codex: {
      findFile: () => join(folderOf("CODEX_HOME", ".codex"), "config.toml"),
      address: "model_providers.PROVIDER.base_url",
      noImages: "features.view_image to false",
    },
    opencode: {
      findFile: findOpencodeFile,
      address: "provider.PROVIDER.options.baseURL",
      replyLimit: "provider.PROVIDER.models.MODEL.limit.output",
      noImages: 'provider.PROVIDER.models.MODEL.modalities.input to ["text"]',
    },
    pi: {
      findFile: () => join(folderOf("PI_CODING_AGENT_DIR", ".pi", "agent"), "models.json"),
      address: "providers.PROVIDER.baseUrl",
      replyLimit: "the model's maxTokens",
      noImages: `the model's input to ["text"]`,
    },
    "qwen-code": {
      findFile: () => join(homedir(), ".qwen", "settings.json"),
      address: "the model's baseUrl under modelProviders",
      replyLimit: "the model's generationConfig.samplingParams.max_tokens",
    },
    hermes: {
      findFile: () => join(homedir(), ".hermes", "config.yaml"),
      address: "model.base_url",
      replyLimit: "model.max_tokens",
    },
    cline: {
      findFile: () => join(homedir(), ".cline", "data", "settings", "providers.json"),
      address: "providers.PROVIDER.settings.baseUrl",
    },
  }),
);

/** Such as "model.max_tokens in ~/.hermes/config.yaml". Undefined where the agent has no such setting that we know. */
export function nameAgentKey(
  agent: string | undefined,
  setting: "replyLimit" | "noImages",
): string | undefined {
  const keys = AGENT_KEYS.get(agent ?? "");
  return keys?.[setting] && `${keys[setting]} in ${withPortableHome(keys.findFile())}`;
}

export function pointAgentsAt(origin: string, agents: readonly string[]): Step[] {
  const known = agents.flatMap((agent) => AGENT_KEYS.get(agent) ?? []);
  const hasOthers = known.length < agents.length || agents.length === 0;
  return [
    ...known.map(({ findFile, address, addsVersion }) => ({
      text: `In ${findFile()}, set ${address} to ${origin}${addsVersion ? "" : "/v1"}.`,
    })),
    ...(hasOthers ? [{ text: `Point your agent at ${origin}, in place of the server's own address.` }] : []),
  ];
}
