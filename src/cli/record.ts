import chalk, { chalkStderr } from "chalk";
import { reworded, withDefault } from "../core/option-kinds.js";
import { EXIT, redactOption } from "../core/options.js";
import { RECORD_OPTIONS, record, type Traffic } from "../recorder/record.js";
import { loadLevels, RULE_OPTIONS } from "../replay/config.js";
import { printable } from "../report/terminal-text.js";
import { summaryLines } from "../report/traffic-summary-text.js";
import { ConformError } from "../util/errors.js";
import { RECORDER_PORT } from "../util/serving.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { JudgeProcess, type Tally } from "./judge-process.js";
import { print, shellWord, warn } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

function announce({
  url,
  baseURL,
  addressVariable,
  upstream,
  coverage,
  file,
  adapters,
  repair,
}: Traffic): void {
  if (coverage.complete) print(printable(coverage.text));
  if (adapters.length > 0) print(`Adapts requests with ${adapters.join(", ")}.`);
  if (repair) print("Repairs replies.");
  print(`Point your client at ${chalk.bold(baseURL)}`);
  if (addressVariable) print(`For a client of the server's own API, set ${addressVariable}=${url}`);
  print(chalk.dim(`Recording ${upstream.replace(/^\w+:\/\//, "")} into ${printable(file)}. Ctrl-C stops.`));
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
  options: {
    ...RECORD_OPTIONS,
    port: withDefault(RECORDER_PORT, RECORD_OPTIONS.port),
    rule: RULE_OPTIONS.rule,
    redact: reworded(
      redactOption,
      "Mask likely secrets in the lines that are printed. --no-redact keeps them",
    ),
  },
  examples: [
    ["$0 record -- llama-server -m model.gguf", "Start the server too"],
    ["$0 record -- ollama serve", "Start Ollama"],
    ["$0 record --upstream localhost:8080 --server-log server.log", "Use a running one"],
    ['$0 record --upstream localhost:8080 --server-log-cmd "docker logs -f -n 0 llama"', "Or a container"],
  ],
  isServer: true,
  async run({ rule, redact, ...options }) {
    // The judging process loads these too. Here, a mistake in them stops the command before it starts.
    loadLevels({ rule, config: options.config });
    const [program] = options.command ?? [];
    const signal = stopSignal();
    let judging: JudgeProcess | undefined;
    let judged: Promise<Tally> | undefined;
    let recorded: number | undefined;
    try {
      const traffic = await record({
        ...options,
        warn,
        signal,
        onLaunch: () => program && print(`Starting ${printable(program)} ...`),
        onServerMessage: (text) => process.stderr.write(`${chalkStderr.dim("server:")} ${printable(text)}\n`),
        // Judging catches up while the server ends, since a service manager allows little time for both.
        onRecorded(exchanges) {
          recorded = exchanges;
          judged = judging?.finish(exchanges ?? 0);
        },
      });
      judging = new JudgeProcess({
        file: traffic.file,
        formats: options.formats,
        rule,
        redact,
        config: options.config,
        repair: traffic.repair,
      });
      announce(traffic);
      const breakage = await Promise.race([stopped(signal).then(() => undefined), traffic.broken]);
      await traffic.stop();
      const tally = await judged;
      if (tally && recorded !== undefined) print(closingLines(recorded, tally, options.out));
      if (breakage !== undefined) throw new ConformError(breakage);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return EXIT.conforms;
  },
});
