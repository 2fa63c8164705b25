import { readFileSync } from "node:fs";
import { ConformError, explaining } from "../model/errors.js";
import { flagValue, hasFlag, splitServerArgs, withoutFlag } from "../model/server-args.js";
import { freePort, LOG_LEVEL_ARGS, ServerProcess, TOKEN_LOG_ARGS } from "./process.js";

/** Parsing flags that llama-server also takes from the environment. */
const FLAGS_BY_VARIABLE = {
  LLAMA_ARG_THINK: "--reasoning-format",
  LLAMA_ARG_REASONING: "--reasoning",
  LLAMA_ARG_THINK_BUDGET: "--reasoning-budget",
  LLAMA_CHAT_TEMPLATE_KWARGS: "--chat-template-kwargs",
};

export function parsingArgsOf(command: readonly string[], env = process.env): string[] {
  const fromEnv = Object.entries(FLAGS_BY_VARIABLE).flatMap(([name, flag]) =>
    env[name] ? [flag, env[name]] : [],
  );
  return [...fromEnv, ...splitServerArgs(command).parsing];
}

/** One of the keys that this command line makes the server ask for. */
export function keyOf(command: readonly string[]): string | undefined {
  const file = flagValue(command, "--api-key-file");
  const keys = file && explaining(`cannot read ${file}`, () => readFileSync(file, "utf8"));
  return (flagValue(command, "--api-key") ?? keys)?.split(/[,\r\n]/).find(Boolean);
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
): Promise<ServerProcess> {
  if (hasFlag(given, "--log-disable"))
    throw new ConformError(
      "--log-disable hides the raw output. Leave it out: conform keeps the log quiet itself",
    );
  if (hasFlag(given, "--ssl-cert-file"))
    throw new ConformError(
      "conform cannot start a server with --ssl-cert-file. Start it yourself, and use --upstream https://...",
    );

  // Whoever asks for --verbose gets its replies and its file. Nobody else is left with a file of every token.
  const verbose = hasFlag(given, "--verbose");
  const { LLAMA_LOG_FILE, ...quietEnv } = process.env;
  const logFile = flagValue(given, "--log-file") ?? LLAMA_LOG_FILE;
  if (logFile && !verbose)
    warn?.(
      `the server will not write ${logFile}, which would grow with every token. Add --verbose to keep it`,
    );
  const command = verbose ? given : withoutFlag(given, "--log-file");

  const givenPort = Number(flagValue(command, "--port")) || 0;
  const port = await freePort(givenPort === takenPort ? 0 : givenPort);
  const host = flagValue(command, "--host") ?? process.env.LLAMA_ARG_HOST ?? "127.0.0.1";
  const reachable = host === "0.0.0.0" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  const prefix = flagValue(command, "--api-prefix") ?? process.env.LLAMA_ARG_API_PREFIX ?? "";
  return new ServerProcess(
    [
      ...withoutFlag(command, "--port"),
      ...(verbose ? LOG_LEVEL_ARGS : TOKEN_LOG_ARGS),
      ...["--port", String(port)],
    ],
    new URL(`http://${reachable}:${port}${prefix}`),
    verbose ? process.env : quietEnv,
  );
}
