// Where each agent's own settings send its requests. They are only read: a command in them is never run.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parseDocument } from "yaml";
import { CLIENTS, type Client } from "../../../core/clients.js";
import type { Warn } from "../../../core/options.js";
import { describeError } from "../../../util/errors.js";
import { asObject, asString } from "../../../util/json.js";
import { findOnPath } from "../../../util/processes/local-process.js";
import { readTextFile } from "../../../util/text-file.js";
import { cline, hermes, qwenCode } from "./more-agent-settings.js";
import {
  type AgentSettings,
  merged,
  type Provider,
  type ReadFiles,
  text,
  variable,
} from "./settings-values.js";

const claudeCode: AgentSettings = {
  program: "claude",
  listProviders(read) {
    const folder = variable("CLAUDE_CONFIG_DIR") ?? join(homedir(), ".claude");
    const files = read(join(folder, "settings.json"), ".claude/settings.json", ".claude/settings.local.json");
    const variables = merged([{ ...process.env }, ...files.map(({ env }) => env)]);
    const key = text(variables.ANTHROPIC_AUTH_TOKEN) ?? text(variables.ANTHROPIC_API_KEY);
    return [{ address: asString(variables.ANTHROPIC_BASE_URL), key, model: text(variables.ANTHROPIC_MODEL) }];
  },
};

const codex: AgentSettings = {
  program: "codex",
  listProviders(read) {
    const config = merged(read(join(variable("CODEX_HOME") ?? join(homedir(), ".codex"), "config.toml")));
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

const opencode: AgentSettings = {
  program: "opencode",
  listProviders(read) {
    const inFolder = (folder: string): string[] =>
      ["json", "jsonc"].map((type) => join(folder, `opencode.${type}`));
    const own = join(variable("XDG_CONFIG_HOME") ?? join(homedir(), ".config"), "opencode");
    const files = read(...inFolder(own), variable("OPENCODE_CONFIG"), ...inFolder("."));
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
  listProviders(read) {
    const folder = variable("PI_CODING_AGENT_DIR") ?? join(homedir(), ".pi", "agent");
    const { defaultProvider, defaultModel } = merged(read(join(folder, "settings.json")));
    const { providers } = merged(read(join(folder, "models.json")));
    return Object.entries(asObject(providers)).map(([name, provider]) => ({
      address: asString(asObject(provider).baseUrl),
      key: readPiKey(asString(asObject(provider).apiKey)),
      model: name === defaultProvider ? text(defaultModel) : undefined,
    }));
  },
};

const AGENTS: Record<Client, AgentSettings> = {
  "claude-code": claudeCode,
  codex,
  opencode,
  pi,
  "qwen-code": qwenCode,
  hermes,
  cline,
};

/** The message of a parser may quote a line that holds a key, so only the place is told. */
function parseSettings(path: string): unknown {
  const written = readTextFile(path);
  if (path.endsWith(".env")) return { ...parseEnv(written) };
  if (path.endsWith(".yaml")) {
    const document = parseDocument(written, { uniqueKeys: false });
    const [error] = document.errors;
    if (error) throw new Error(`line ${error.linePos?.[0].line} is not YAML`);
    return document.toJS();
  }
  if (path.endsWith(".toml")) {
    try {
      return parseToml(written, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw new Error(`line ${Object(error).line} is not TOML`);
    }
  }
  const errors: ParseError[] = [];
  const settings = parseJsonc(written, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return settings;
  throw new Error(
    `${printParseErrorCode(first.error)} in line ${written.slice(0, first.offset).split("\n").length}`,
  );
}

export interface FoundAgent {
  client: Client;
  isInstalled: boolean;
  providers: Provider[];
}

/** An agent that runs through npx or in an editor is not on PATH, so an address in its settings counts too. */
export function findAgents(warn: Warn): FoundAgent[] {
  const read: ReadFiles = (...paths) =>
    paths.flatMap((path) => {
      try {
        return path !== undefined && existsSync(path) ? [merged([parseSettings(path)])] : [];
      } catch (error) {
        warn(`${path} was not searched for a server's address: ${describeError(error)}`);
        return [];
      }
    });
  return CLIENTS.map((client) => {
    const agent = AGENTS[client];
    const providers = agent.listProviders(read).filter(({ address }) => address !== "");
    return {
      client,
      isInstalled: providers.length > 0 || findOnPath(agent.program) !== undefined,
      providers,
    };
  });
}
