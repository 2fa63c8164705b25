// What `record` and `proxy` have in common on the command line.
import chalk, { chalkStderr } from "chalk";
import { reworded, withDefault } from "../core/option-kinds.js";
import { EXIT, type ExitCode, redactOption } from "../core/options.js";
import { PROXY_OPTIONS, type ProxyOptions, type RunningProxy } from "../recorder/proxy.js";
import { loadLevels, RULE_OPTIONS } from "../replay/config.js";
import { printable } from "../report/terminal-text.js";
import { ConformError } from "../util/errors.js";
import { RECORDER_PORT } from "../util/serving.js";
import { print, warn } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

export const PROXY_FLAGS = {
  port: withDefault(RECORDER_PORT, PROXY_OPTIONS.port),
  rule: RULE_OPTIONS.rule,
  redact: reworded(redactOption, "Mask likely secrets in the lines that are printed. --no-redact keeps them"),
};

export const inTerminal = ([program]: readonly string[] = []): ProxyOptions => ({
  warn,
  onLaunch: () => program && print(`Starting ${printable(program)} ...`),
  onServerMessage: (text) => process.stderr.write(`${chalkStderr.dim("server:")} ${printable(text)}\n`),
});

export const withoutScheme = (address: string): string => address.replace(/^\w+:\/\//, "");

export function announce({ url, baseURL, addressVariable, adapters, repair }: RunningProxy): void {
  if (adapters.length > 0) print(`Adapts requests with ${adapters.join(", ")}.`);
  if (repair) print("Repairs replies.");
  print(`Point your client at ${chalk.bold(baseURL)}`);
  if (addressVariable) print(`For a client of the server's own API, set ${addressVariable}=${url}`);
}

/** Lets the proxy that `start` gives run until Ctrl-C, or until it breaks. `finish` follows once it has stopped. */
export async function runUntilStopped(
  levels: Parameters<typeof loadLevels>[0],
  start: (signal: AbortSignal) => Promise<RunningProxy>,
  finish: () => Promise<unknown>,
): Promise<ExitCode> {
  // The judging process loads these too. Here, a mistake in them stops the command before it starts.
  loadLevels(levels);
  const signal = stopSignal();
  try {
    const running = await start(signal);
    const breakage = await Promise.race([stopped(signal).then(() => undefined), running.broken]);
    await running.stop();
    await finish();
    if (breakage !== undefined) throw new ConformError(breakage);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return EXIT.conforms;
}
