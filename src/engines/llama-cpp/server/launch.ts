import { ConformError } from "../../../util/errors.js";
import { readTextFile } from "../../../util/text-file.js";
import { fetchHelp, freePort } from "../../server-process.js";
import { findFirstKey, llamaFlags, parsingFlags } from "../flags.js";
import { splitCommand } from "../server-command.js";
import { flagVariables, parsingArgsIn, withoutServerVariables } from "./environment.js";
import { findReachableHost } from "./hosts.js";
import { LlamaProcess, LOG_LEVEL_ARGS, TOKEN_LOG_ARGS } from "./process.js";

/** It turns the log into JSON, in which the tokens are not found. */
const JSON_LOG_FLAG = "--log-jsonl";

/** Its binary, also inside a shell's line, or its container image. */
const OWN_NAME = /(?:^|[\s/\\'"])llama(?:-server|\.cpp:server)[\w.-]*(?:$|[\s'"])/;

/** A wrapper script or a renamed binary shows what it is by its help, since it passes its arguments on. */
export async function startsLlamaServer(command: readonly string[], signal?: AbortSignal): Promise<boolean> {
  if (command.some((word) => OWN_NAME.test(word))) return true;
  const showsOwnHelp = async (words: readonly string[]): Promise<boolean> => {
    const help = await fetchHelp(words, withoutServerVariables(), signal);
    return LOG_LEVEL_ARGS.every((flag) => help.includes(flag));
  };
  // Some of the server's flags act even beside --help, so they are given only if the wrapper may have its own among them.
  const { program, args } = splitCommand(command);
  if (program.length > 0 && (await showsOwnHelp(program))) return true;
  return args.length > 0 && showsOwnHelp(llamaFlags.edit(command, ["--log-file"]));
}

/** One of the keys that this command line makes the server ask for. */
export function readApiKey(command: readonly string[]): string | undefined {
  const file = llamaFlags.value(command, "--api-key-file");
  const keys = file && readTextFile(file);
  return findFirstKey(llamaFlags.value(command, "--api-key") ?? keys);
}

export interface LaunchOptions {
  /** The recorder's own port. llama-swap gives both commands the same one. */
  takenPort?: number;
  warn?(message: string): void;
}

/** Starts the user's own command line, with the flags that make it log every token. */
export async function launchForCapture(
  given: readonly string[],
  { takenPort, warn }: LaunchOptions = {},
): Promise<{ server: LlamaProcess; parsingArgs: string[] }> {
  if (llamaFlags.has(given, "--log-disable"))
    throw new ConformError(
      "--log-disable hides the raw output. Leave it out: conform keeps the log quiet itself",
    );
  if (llamaFlags.has(given, "--ssl-cert-file"))
    throw new ConformError(
      "conform cannot start a server with --ssl-cert-file. Start it yourself, and use --upstream https://...",
    );

  // Whoever asks for --verbose gets its replies and its file. Nobody else is left with a file of every token.
  const verbose = llamaFlags.has(given, "--verbose");
  const variables = await flagVariables(given);
  const variableFor = (flag: string) => variables.find((variable) => variable.flag === flag);
  const logFile = llamaFlags.value(given, "--log-file") ?? variableFor("--log-file")?.value;
  if (logFile && !verbose)
    warn?.(
      `the server will not write ${logFile}, which would grow with every token. Add --verbose to keep it`,
    );
  if (llamaFlags.has(given, JSON_LOG_FLAG) || variableFor(JSON_LOG_FLAG))
    warn?.(`${JSON_LOG_FLAG} is switched off, since conform reads the log as text`);
  const switchedOff = verbose ? [JSON_LOG_FLAG] : [JSON_LOG_FLAG, "--log-file"];
  const command = llamaFlags.edit(given, switchedOff);
  const env = { ...process.env };
  for (const { name, flag } of variables) if (switchedOff.includes(flag)) delete env[name];

  const givenPort = Number(llamaFlags.value(command, "--port")) || 0;
  const port = await freePort(givenPort === takenPort ? 0 : givenPort);
  const host = llamaFlags.value(command, "--host") ?? process.env.LLAMA_ARG_HOST ?? "127.0.0.1";
  const reachable = findReachableHost(host);
  if (reachable === undefined)
    throw new ConformError(
      `conform reaches the server over TCP, so give --host an address in place of "${host}"`,
    );
  const prefix = llamaFlags.value(command, "--api-prefix") ?? process.env.LLAMA_ARG_API_PREFIX ?? "";
  const server = new LlamaProcess(
    [
      ...llamaFlags.edit(command, ["--port"]),
      ...(verbose ? LOG_LEVEL_ARGS : TOKEN_LOG_ARGS),
      ...["--port", String(port)],
    ],
    new URL(`http://${reachable}:${port}${prefix}`),
    env,
  );
  return { server, parsingArgs: [...parsingArgsIn(variables), ...parsingFlags(given)] };
}
