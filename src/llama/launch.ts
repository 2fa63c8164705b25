import { ConformError } from "../model/errors.js";
import { flagValue, splitServerArgs } from "../model/server-args.js";
import { freePort, ServerProcess, TOKEN_LOG_ARGS } from "./process.js";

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

/** Starts the user's own command line, with the flags that make it log every token. */
export async function launchForCapture(command: readonly string[]): Promise<ServerProcess> {
  if (command.includes("--log-disable"))
    throw new ConformError(
      "--log-disable hides the raw output. Leave it out: conform keeps the log quiet itself",
    );

  const givenPort = flagValue(command, "--port");
  const port = await freePort(Number(givenPort) || 0);
  const host = flagValue(command, "--host") ?? process.env.LLAMA_ARG_HOST ?? "127.0.0.1";
  const reachable = host === "0.0.0.0" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  const args = [...TOKEN_LOG_ARGS, ...(Number(givenPort) ? [] : ["--port", String(port)])];
  return new ServerProcess([...command, ...args], new URL(`http://${reachable}:${port}`));
}
