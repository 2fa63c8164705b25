import { readFileSync } from "node:fs";
import { ConformError, explaining } from "../../../util/errors.js";
import { llamaFlags, parsingFlags } from "../flags.js";
import { flagVariables, parsingArgsIn } from "./environment.js";
import { freePort, LOG_LEVEL_ARGS, ServerProcess, TOKEN_LOG_ARGS } from "./process.js";

/** It turns the log into JSON, in which the tokens are not found. */
const JSON_LOG_FLAG = "--log-jsonl";

/** One of the keys that this command line makes the server ask for. */
export function readApiKey(command: readonly string[]): string | undefined {
  const file = llamaFlags.value(command, "--api-key-file");
  const keys = file && explaining(`cannot read ${file}`, () => readFileSync(file, "utf8"));
  return (llamaFlags.value(command, "--api-key") ?? keys)?.split(/[,\r\n]/).find(Boolean);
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
): Promise<{ server: ServerProcess; parsingArgs: string[] }> {
  if (!given[0]?.trim())
    throw new ConformError(
      "the server's command is empty. It must begin with a program, such as llama-server",
    );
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
  const reachable = host === "0.0.0.0" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  const prefix = llamaFlags.value(command, "--api-prefix") ?? process.env.LLAMA_ARG_API_PREFIX ?? "";
  const server = new ServerProcess(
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
