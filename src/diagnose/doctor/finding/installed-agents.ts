// Reads the agents' own settings, to learn where they send their requests. A command in them is never run.
import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parseDocument } from "yaml";
import { CLIENTS, type Client } from "../../../core/clients.js";
import type { Warn } from "../../../core/options.js";
import { describeError } from "../../../util/errors.js";
import { findOnPath } from "../../../util/processes/local-process.js";
import { readTextFile } from "../../../util/text-file.js";
import { AGENTS, merged, type Provider, type ReadFiles } from "../agent-settings.js";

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
    const providers = agent.listProviders(read, agent.findFile()).filter(({ address }) => address !== "");
    return {
      client,
      isInstalled: providers.length > 0 || findOnPath(agent.program) !== undefined,
      providers,
    };
  });
}
