import chalk from "chalk";
import { PROXY_OPTIONS, proxy, type RunningProxy } from "../recorder/proxy.js";
import { defineCommand } from "./command.js";
import { JudgeProcess } from "./judge-process.js";
import { print } from "./output.js";
import { announce, inTerminal, PROXY_FLAGS, runUntilStopped, withoutScheme } from "./proxy-terminal.js";

export const proxyCommand = defineCommand({
  usage: "proxy",
  describe: "Keep an agent working with adapters and repair, and store nothing",
  options: { ...PROXY_OPTIONS, ...PROXY_FLAGS },
  examples: [
    ["$0 proxy --repair --port 8080 -- llama-server -m model.gguf", "Start the server too"],
    ["$0 proxy --adapt merge-system --upstream localhost:1234", "Use a running one"],
  ],
  isServer: true,
  run({ rule, redact, ...options }) {
    const { formats, config } = options;
    let judging: JudgeProcess | undefined;
    async function start(signal: AbortSignal): Promise<RunningProxy> {
      const running = await proxy({
        ...options,
        ...inTerminal(options.command),
        signal,
        onExchange: (exchange) => judging?.judge(exchange),
      });
      judging = new JudgeProcess({ onlyNews: true, formats, rule, redact, config, repair: running.repair });
      announce(running);
      print(
        chalk.dim(`Forwarding to ${withoutScheme(running.upstream)}, and storing nothing. Ctrl-C stops.`),
      );
      return running;
    }
    return runUntilStopped({ rule, config }, start, async () => judging?.finish());
  },
});
