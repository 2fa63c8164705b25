// llama-server takes most flags from the environment too, under names that change between builds.

import { fetchHelp } from "../../server-process.js";
import { isParsingFlag, PARSING_FLAGS } from "../flags.js";
import { splitCommand } from "../server-command.js";
import { listConfigFiles, lookingForConfigIn } from "./config-places.js";
import { readOptions, TRUE_VALUES } from "./options.js";

/** For a wrapper that shows no help. */
const USUAL_FLAGS: [variable: string, flag: string][] = [
  ["LLAMA_ARG_THINK", "--reasoning-format"],
  ["LLAMA_ARG_REASONING", "--reasoning"],
  ["LLAMA_ARG_THINK_BUDGET", "--reasoning-budget"],
  ["LLAMA_CHAT_TEMPLATE_KWARGS", "--chat-template-kwargs"],
  ["LLAMA_ARG_CHAT_TEMPLATE_KWARGS", "--chat-template-kwargs"],
  ["LLAMA_LOG_FILE", "--log-file"],
  ["LLAMA_ARG_LOG_FILE", "--log-file"],
];

export const VARIABLE_PREFIX = "LLAMA_";

const isServers = (name: string): boolean => name.startsWith(VARIABLE_PREFIX);

export const withoutServerVariables = (env = process.env): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isServers(name)));

/** For a server of our own. The user's variables are left out, and their `config.ini` is looked for in `emptyFolder`. */
export const withoutUserSettings = (emptyFolder: string): NodeJS.ProcessEnv => ({
  ...withoutServerVariables(),
  // A wrapper such as podman keeps its own settings there too, so the folder is changed only where it must be.
  ...(listConfigFiles().length > 0 && lookingForConfigIn(emptyFolder)),
  GGML_NO_BACKTRACE: "1",
});

export interface FlagVariable {
  name: string;
  flag: string;
  value: string;
}

/** The flags that this command's build takes from the environment. A switch is off if `LLAMA_ARG_NO_...` is set. */
export async function flagVariables(command: readonly string[], env = process.env): Promise<FlagVariable[]> {
  if (!Object.keys(env).some(isServers)) return [];
  // Some of the server's own flags act even beside --help.
  const { program } = splitCommand(command);
  const help = await fetchHelp(program, withoutServerVariables(env)).catch(() => "");
  const named = readOptions(help).flatMap(({ variable, flag }) =>
    variable ? [[variable, flag] as const] : [],
  );
  return (named.length > 0 ? named : USUAL_FLAGS).flatMap(([name, flag]) => {
    const negation = name.replace("LLAMA_ARG_", "LLAMA_ARG_NO_");
    const negated = negation !== name && negation in env && PARSING_FLAGS[flag] === 0;
    const value = negated ? "0" : env[name];
    return value ? [{ name, flag, value }] : [];
  });
}

/** The parsing flags among them, as a command line would have them. */
export function parsingArgsIn(variables: FlagVariable[]): string[] {
  return variables.flatMap(({ flag, value }) => {
    if (!isParsingFlag(flag)) return [];
    if (PARSING_FLAGS[flag] === 1) return [flag, value];
    if (TRUE_VALUES.includes(value)) return [flag];
    const opposite = flag.replace("--", "--no-");
    return isParsingFlag(opposite) ? [opposite] : [];
  });
}
