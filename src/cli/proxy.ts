import chalk from "chalk";
import { EXIT } from "../core/options.js";
import { PROXY_OPTIONS, proxy } from "../recorder/proxy.js";
import { loadLevels } from "../replay/config.js";
import { ConformError } from "../util/errors.js";
import { defineCommand } from "./command.js";
import { JudgeProcess } from "./judge-process.js";
import { print } from "./output.js";
import { announce, inTerminal, PROXY_FLAGS, withoutScheme } from "./proxy-terminal.js";
import { stopped, stopSignal } from "./signals.js";

export const proxyCommand = defineCommand({
  usage: "proxy",
  describe: "Keep an agent working with adapters and repair, and store nothing",
  options: { ...PROXY_OPTIONS, ...PROXY_FLAGS },
  examples: [
    ["$0 proxy --repair --port 8080 -- llama-server -m model.gguf", "Start the server too"],
    ["$0 proxy --adapt merge-system --upstream localhost:1234", "Use a running one"],
  ],
  isServer: true,
  async run({ rule, redact, ...options }) {
    const { formats, config } = options;
    // The judging process loads these too. Here, a mistake in them stops the command before it starts.
    loadLevels({ rule, config });
    const signal = stopSignal();
    let judging: JudgeProcess | undefined;
    try {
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
      const breakage = await Promise.race([stopped(signal).then(() => undefined), running.broken]);
      await running.stop();
      await judging.finish();
      if (breakage !== undefined) throw new ConformError(breakage);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return EXIT.conforms;
  },
});
