// Where each agent keeps its settings, and what they say of its server.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { withPortableHome } from "../../cases/redaction/own-paths.js";
import type { Client } from "../../core/clients.js";
import type { Step } from "../../engines/places.js";
import { asArray, asObject, asString, type JsonObject, objectsIn } from "../../util/json.js";

export interface Provider {
  address: string;
  key?: string;
  /** The model that the agent starts with, if that is one of this provider's. */
  model?: string;
}

/** The files' settings, of which the later win. */
export type ReadFiles = (...paths: (string | undefined)[]) => JsonObject[];

interface AgentSettings {
  program: string;
  /** The user's own file, in which they make a change. */
  findFile(): string;
  listProviders(read: ReadFiles, file: string): Provider[];
  /** PROVIDER and MODEL stand for the names that the user has chosen. `noImages` has its value too. */
  keys: { address: string; replyLimit?: string; noImages?: string };
  /** It adds `/v1` to the address itself. */
  addsVersion?: boolean;
}

const variable = (name: unknown): string | undefined => process.env[asString(name)] || undefined;
const text = (value: unknown): string | undefined => asString(value) || undefined;
const folderOf = (name: string, ...inHome: string[]): string => variable(name) ?? join(homedir(), ...inHome);
export const merged = (objects: unknown[]): JsonObject => Object.assign({}, ...objects.map(asObject));

const claudeCode: AgentSettings = {
  program: "claude",
  findFile: () => join(folderOf("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
  keys: { address: "env.ANTHROPIC_BASE_URL", replyLimit: "env.CLAUDE_CODE_MAX_OUTPUT_TOKENS" },
  addsVersion: true,
  listProviders(read, file) {
    const files = read(file, ".claude/settings.json", ".claude/settings.local.json");
    const variables = merged([{ ...process.env }, ...files.map(({ env }) => env)]);
    const key = text(variables.ANTHROPIC_AUTH_TOKEN) ?? text(variables.ANTHROPIC_API_KEY);
    return [{ address: asString(variables.ANTHROPIC_BASE_URL), key, model: text(variables.ANTHROPIC_MODEL) }];
  },
};

const codex: AgentSettings = {
  program: "codex",
  findFile: () => join(folderOf("CODEX_HOME", ".codex"), "config.toml"),
  keys: { address: "model_providers.PROVIDER.base_url", noImages: "features.view_image to false" },
  listProviders(read, file) {
    const config = merged(read(file));
    const { model, model_provider } = merged([config, asObject(config.profiles)[asString(config.profile)]]);
    return Object.entries(asObject(config.model_providers)).map(([name, provider]) => {
      const { base_url, env_key, experimental_bearer_token } = asObject(provider);
      return {
        address: asString(base_url),
        key: variable(env_key) ?? text(experimental_bearer_token),
        model: name === model_provider ? text(model) : undefined,
      };
    });
  },
};

const findOpencodeFolder = (): string => join(folderOf("XDG_CONFIG_HOME", ".config"), "opencode");

const opencode: AgentSettings = {
  program: "opencode",
  findFile: () => variable("OPENCODE_CONFIG") ?? join(findOpencodeFolder(), "opencode.json"),
  keys: {
    address: "provider.PROVIDER.options.baseURL",
    replyLimit: "provider.PROVIDER.models.MODEL.limit.output",
    noImages: 'provider.PROVIDER.models.MODEL.modalities.input to ["text"]',
  },
  listProviders(read) {
    const inFolder = (folder: string): string[] =>
      ["json", "jsonc"].map((type) => join(folder, `opencode.${type}`));
    const files = read(...inFolder(findOpencodeFolder()), variable("OPENCODE_CONFIG"), ...inFolder("."));
    const expand = (value: unknown): string =>
      asString(value).replace(/\{env:(\w+)\}/g, (_, name) => variable(name) ?? "");
    const [chosen, model] = expand(merged(files).model).split(/\/(.*)/s);
    return Object.keys(merged(files.map(({ provider }) => provider))).map((name) => {
      const { baseURL, apiKey } = merged(
        files.map(({ provider }) => asObject(asObject(provider)[name]).options),
      );
      const key = expand(apiKey);
      return {
        address: expand(baseURL),
        key: key.includes("{file:") ? undefined : text(key),
        model: name === chosen ? model : undefined,
      };
    });
  },
};

/** pi takes a key, the name of a variable, or `!` and a command. */
function readPiKey(written: string): string | undefined {
  if (written.startsWith("!")) return undefined;
  const name = /^\$\{?(\w+)\}?$/.exec(written)?.[1];
  return name === undefined ? (variable(written) ?? text(written)) : variable(name);
}

const pi: AgentSettings = {
  program: "pi",
  findFile: () => join(folderOf("PI_CODING_AGENT_DIR", ".pi", "agent"), "models.json"),
  keys: {
    address: "providers.PROVIDER.baseUrl",
    replyLimit: "the model's maxTokens",
    noImages: `the model's input to ["text"]`,
  },
  listProviders(read, file) {
    const { defaultProvider, defaultModel } = merged(read(join(dirname(file), "settings.json")));
    const { providers } = merged(read(file));
    return Object.entries(asObject(providers)).map(([name, provider]) => ({
      address: asString(asObject(provider).baseUrl),
      key: readPiKey(asString(asObject(provider).apiKey)),
      model: name === defaultProvider ? text(defaultModel) : undefined,
    }));
  },
};

/** The value with each `$NAME` or `${NAME}` filled in. */
const expand = (value: unknown, variables: JsonObject): string =>
  asString(value).replace(
    /\$(?:\{(\w+)\}|(\w+))/g,
    (whole, braced, bare) => text(variables[braced ?? bare]) ?? whole,
  );

const qwenCode: AgentSettings = {
  program: "qwen",
  findFile: () => join(folderOf("QWEN_HOME", ".qwen"), "settings.json"),
  keys: {
    address: "the model's baseUrl under modelProviders",
    replyLimit: "the model's generationConfig.samplingParams.max_tokens",
  },
  listProviders(read, file) {
    const files = read(file, ".qwen/settings.json");
    const own = read(join(dirname(file), ".env"), ".qwen/.env");
    // Many programs read OPENAI_BASE_URL, so that alone is no sign of this one.
    if (files.length + own.length === 0) return [];
    const variables = merged([...files.map(({ env }) => env), ...own, { ...process.env }]);
    const chosen = text(variables.OPENAI_MODEL) ?? text(merged(files.map(({ model }) => model)).name);
    const listed = Object.values(merged(files.map(({ modelProviders }) => modelProviders)))
      .flatMap((models) => objectsIn(models))
      .map(({ id, baseUrl, envKey }) => ({
        address: expand(baseUrl, variables),
        key: text(variables[asString(envKey)]),
        model: id === chosen ? chosen : undefined,
      }));
    const isListed = listed.some(({ model }) => model !== undefined);
    const byVariables = {
      address: asString(variables.OPENAI_BASE_URL),
      key: text(variables.OPENAI_API_KEY),
      model: chosen,
    };
    return isListed ? listed : [...listed, byVariables];
  },
};

function findHermesFolder(): string {
  const appData = process.platform === "win32" ? variable("LOCALAPPDATA") : undefined;
  return variable("HERMES_HOME") ?? (appData ? join(appData, "hermes") : join(homedir(), ".hermes"));
}

const hermes: AgentSettings = {
  program: "hermes",
  findFile: () => join(findHermesFolder(), "config.yaml"),
  keys: { address: "model.base_url", replyLimit: "model.max_tokens" },
  listProviders(read, file) {
    const { model, providers, custom_providers } = merged(read(file));
    const variables = merged([{ ...process.env }, ...read(join(dirname(file), ".env"))]);
    const entries = [model, ...Object.values(asObject(providers)), ...asArray(custom_providers)];
    return entries.map(asObject).map((entry) => ({
      address: expand(entry.base_url ?? entry.url ?? entry.api, variables),
      key: text(expand(entry.api_key, variables)) ?? text(variables[asString(entry.key_env)]),
      model: text(entry.default),
    }));
  },
};

const cline: AgentSettings = {
  program: "cline",
  findFile() {
    const data = variable("CLINE_DATA_DIR") ?? join(folderOf("CLINE_DIR", ".cline"), "data");
    return variable("CLINE_PROVIDER_SETTINGS_PATH") ?? join(data, "settings", "providers.json");
  },
  keys: { address: "providers.PROVIDER.settings.baseUrl" },
  listProviders(read, file) {
    const { providers, lastUsedProvider } = merged(read(file));
    return Object.entries(asObject(providers)).map(([name, provider]) => {
      const { baseUrl, apiKey, model } = asObject(asObject(provider).settings);
      return {
        address: asString(baseUrl),
        key: text(apiKey),
        model: name === lastUsedProvider ? text(model) : undefined,
      };
    });
  },
};

export const AGENTS: Record<Client, AgentSettings> = {
  "claude-code": claudeCode,
  codex,
  opencode,
  pi,
  "qwen-code": qwenCode,
  hermes,
  cline,
};

const settingsOf = (agent = ""): AgentSettings | undefined =>
  Object.hasOwn(AGENTS, agent) ? AGENTS[agent as Client] : undefined;

/** Such as "model.max_tokens in ~/.hermes/config.yaml". Undefined where the agent has no such setting that we know. */
export function nameAgentKey(
  agent: string | undefined,
  setting: "replyLimit" | "noImages",
): string | undefined {
  const settings = settingsOf(agent);
  const key = settings?.keys[setting];
  return key && `${key} in ${withPortableHome(resolve(settings.findFile()))}`;
}

export function pointAgentsAt(origin: string, apiPath: string, agents: readonly string[]): Step[] {
  const known = agents.flatMap((agent) => settingsOf(agent) ?? []);
  const hasOthers = known.length < agents.length || agents.length === 0;
  return [
    ...known.map(({ findFile, keys, addsVersion }) => ({
      text: `In ${resolve(findFile())}, set ${keys.address} to ${origin}${addsVersion ? "" : apiPath}.`,
    })),
    ...(hasOthers ? [{ text: `Point your agent at ${origin}, in place of the server's own address.` }] : []),
  ];
}
