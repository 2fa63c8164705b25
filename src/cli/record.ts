import chalk from "chalk";
import { RECORD_OPTIONS, record, type Traffic } from "../recorder/record.js";
import { printable } from "../report/terminal-text.js";
import { summaryLines } from "../report/traffic-summary-text.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { JudgeProcess, type Tally } from "./judge-process.js";
import { print, shellWord } from "./output.js";
import { announce, inTerminal, PROXY_FLAGS, runUntilStopped, withoutScheme } from "./proxy-terminal.js";

function announceRecording(traffic: Traffic, maxSize: number | undefined): void {
  const { coverage, upstream, file, adapters, repair } = traffic;
  if (coverage.complete) print(printable(coverage.text));
  announce(traffic);
  const kept =
    maxSize === undefined
      ? `Every conversation is kept until you delete it.${repair || adapters.length > 0 ? " conform proxy keeps none." : ""}`
      : `The oldest recordings in that folder are deleted, to keep it under ${maxSize} MB.`;
  print(chalk.dim(`Recording ${withoutScheme(upstream)} into ${printable(file)}. ${kept} Ctrl-C stops.`));
}

function closingLines(recorded: number, { judged, failures, summary }: Tally, folder: string): string {
  const unjudged = recorded > judged ? `, ${recorded - judged} not judged` : "";
  const next = recorded > 0 ? ` Next: conform ${shellWord(folder)}` : "";
  const last = `Recorded ${plural(recorded, "exchange")}, ${failures} with a fault${unjudged}.${next}`;
  return ["", ...(summary ? summaryLines(summary) : []), last].join("\n");
}

export const recordCommand = defineCommand({
  usage: "record",
  describe: "Record an agent's traffic, with the prompt and the raw model output",
  options: { ...RECORD_OPTIONS, ...PROXY_FLAGS },
  examples: [
    ["$0 record -- llama-server -m model.gguf", "Start the server too"],
    ["$0 record -- ollama serve", "Start Ollama"],
    ["$0 record --upstream localhost:8080 --server-log server.log", "Use a running one"],
    ['$0 record --upstream localhost:8080 --server-log-cmd "docker logs -f -n 0 llama"', "Or a container"],
  ],
  isServer: true,
  run({ rule, redact, ...options }) {
    const { formats, config } = options;
    // A recording with a cap is a row of files that come and go, so it cannot be followed.
    const isCapped = options.maxSize !== undefined;
    let judging: JudgeProcess | undefined;
    let judged: Promise<Tally> | undefined;
    let recorded: number | undefined;
    async function start(signal: AbortSignal): Promise<Traffic> {
      const traffic = await record({
        ...options,
        ...inTerminal(options.command),
        signal,
        onExchange: isCapped ? (exchange) => judging?.judge(exchange) : undefined,
        // Judging catches up while the server ends, since a service manager allows little time for both.
        onRecorded(exchanges) {
          recorded = exchanges;
          judged = judging?.finish(exchanges ?? 0);
        },
      });
      const file = isCapped ? undefined : traffic.file;
      judging = new JudgeProcess({ file, formats, rule, redact, config, repair: traffic.repair });
      announceRecording(traffic, options.maxSize);
      return traffic;
    }
    return runUntilStopped({ rule, config }, start, async () => {
      const tally = await judged;
      if (tally && recorded !== undefined) print(closingLines(recorded, tally, options.out));
    });
  },
});
