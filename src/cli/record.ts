import chalk, { chalkStderr } from "chalk";
import { EXIT } from "../core/options.js";
import { record, type Traffic } from "../recorder/record.js";
import { loadLevels } from "../replay/config.js";
import { printable } from "../report/terminal-text.js";
import { summaryLines } from "../report/traffic-summary-text.js";
import { ConformError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { JudgeProcess, type Tally } from "./judge-process.js";
import { afterDashes, count, formatsOrParserOption, libraryOptions, ruleOptions, text } from "./options.js";
import { print, shellWord } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

const DEFAULT_PORT = 8090;

function announce({ baseURL, upstream, coverage, file }: Traffic): void {
  if (coverage.complete) print(printable(coverage.text));
  print(`Point your client at ${chalk.bold(baseURL)}`);
  print(chalk.dim(`Recording ${upstream.replace(/^\w+:\/\//, "")} into ${printable(file)}. Ctrl-C stops.`));
}

function closingLines(recorded: number, { judged, failures, summary }: Tally, folder: string): string {
  const unjudged = recorded > judged ? `, ${recorded - judged} not judged` : "";
  const next = recorded > 0 ? ` Next: conform ${shellWord(folder)}` : "";
  const last = `Recorded ${plural(recorded, "exchange")}, ${failures} with a fault${unjudged}.${next}`;
  return ["", ...(summary ? summaryLines(summary) : []), last].join("\n");
}

export const recordCommand = defineCommand(
  "record",
  "Record an agent's traffic, with the prompt and the raw model output",
  (parser) =>
    parser
      .options({
        formats: formatsOrParserOption,
        ...ruleOptions,
        upstream: text("The URL of a server that is already running"),
        "server-log": text("That server's -lv 5 log, which shows the raw output. - is standard input"),
        "server-log-cmd": text("A shell command that prints that log as it grows"),
        unstream: {
          type: "boolean",
          describe: "Without a log: ask for whole replies, and stream those to the client",
        },
        repair: {
          type: "boolean",
          describe: "Give the client a complete call that the server left in reasoning or content",
        },
        port: count("port", `The port to listen on. 0 takes any. Default: ${DEFAULT_PORT}`),
        host: { ...text("The address to listen on"), default: "127.0.0.1" },
        out: { ...text("The folder to record into"), default: "recordings" },
      })
      .example("$0 record -- llama-server -m model.gguf", "Start the server too")
      .example("$0 record --upstream localhost:8080 --server-log server.log", "Use a running one")
      .example(
        '$0 record --upstream localhost:8080 --server-log-cmd "docker logs -f -n 0 llama"',
        "Or a container",
      ),
  async (args) => {
    // The judging process loads these too. Here, a mistake in them stops the command before it starts.
    loadLevels(args);
    const command = afterDashes(args);
    const signal = stopSignal();
    let judging: JudgeProcess | undefined;
    let judged: Promise<Tally> | undefined;
    let recorded: number | undefined;
    try {
      const traffic = await record({
        ...libraryOptions(args),
        command,
        port: args.port ?? DEFAULT_PORT,
        signal,
        onLaunch: () => command[0] && print(`Starting ${printable(command[0])} ...`),
        onServerMessage: (text) => process.stderr.write(`${chalkStderr.dim("server:")} ${printable(text)}\n`),
        // Judging catches up while the server ends, since a service manager allows little time for both.
        onRecorded(exchanges) {
          recorded = exchanges;
          judged = judging?.finish(exchanges ?? 0);
        },
      });
      judging = new JudgeProcess({
        file: traffic.file,
        formats: args.formats,
        rule: args.rule,
        config: args.config,
      });
      announce(traffic);
      const breakage = await Promise.race([stopped(signal).then(() => undefined), traffic.broken]);
      await traffic.stop();
      const tally = await judged;
      if (tally && recorded !== undefined) print(closingLines(recorded, tally, args.out));
      if (breakage !== undefined) throw new ConformError(breakage);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return EXIT.conforms;
  },
);
