import chalk, { chalkStderr } from "chalk";
import { ADAPTERS } from "../core/adapters.js";
import { EXIT } from "../core/options.js";
import { record, type Traffic } from "../recorder/record.js";
import { loadLevels } from "../replay/config.js";
import { printable } from "../report/terminal-text.js";
import { summaryLines } from "../report/traffic-summary-text.js";
import { ConformError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { JudgeProcess, type Tally } from "./judge-process.js";
import {
  afterDashes,
  count,
  formatsOrParserOption,
  libraryOptions,
  repeatable,
  ruleOptions,
  text,
} from "./options.js";
import { print, shellWord } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

const DEFAULT_PORT = 8090;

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

export const recordCommand = defineCommand(
  "record",
  "Record an agent's traffic, with the prompt and the raw model output",
  (parser) =>
    parser
      .options({
        formats: formatsOrParserOption,
        ...ruleOptions,
        config: text(
          "A file with adapters, repair and rules to switch. Default: conform.config.yaml if it is there",
        ),
        upstream: text("The URL of a server that is already running"),
        "server-log": text("That server's -lv 5 log, which shows the raw output. - is standard input"),
        "server-log-cmd": text("A shell command that prints that log as it grows"),
        unstream: {
          type: "boolean",
          describe: "Without a log: ask for whole replies, and stream those to the client",
        },
        "ask-raw": {
          type: "boolean",
          describe:
            "For Ollama and vLLM: add the fields that show the raw output, and hide it from the client",
        },
        repair: {
          type: "boolean",
          describe: "Give the client the calls that the model wrote, where the server lost or altered them",
        },
        adapt: repeatable(`Change each request with these adapters: ${ADAPTERS.join(", ")}`),
        port: count("port", `The port to listen on. 0 takes any. Default: ${DEFAULT_PORT}`),
        host: { ...text("The address to listen on"), default: "127.0.0.1" },
        out: { ...text("The folder to record into"), default: "recordings" },
      })
      .example("$0 record -- llama-server -m model.gguf", "Start the server too")
      .example("$0 record -- ollama serve", "Start Ollama")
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
        repair: traffic.repair,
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
