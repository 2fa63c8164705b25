import { once } from "node:events";
import chalk, { chalkStderr } from "chalk";
import { displayUrl } from "../llama/http.js";
import type { LogSource } from "../llama/log-sources.js";
import { ConformError } from "../model/errors.js";
import { plural } from "../model/text.js";
import { Recorder } from "../recorder/recorder.js";
import { attachTo, launch, type Upstream, type UpstreamOptions } from "../recorder/upstream.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { formatsOrParserOption, loadFormats } from "./formats.js";
import { JudgeProcess, type Tally } from "./judge-process.js";
import { count, serverKey, text } from "./options.js";
import { print, shellWord, warn } from "./output.js";
import { loadLevels, ruleOptions } from "../replay/config.js";

const DEFAULT_PORT = 8090;

function logSourceOf(file: string | undefined, command: string | undefined): LogSource | undefined {
  if (file !== undefined && command !== undefined)
    throw new ConformError("give either --server-log or --server-log-cmd");
  if (file !== undefined) return { file };
  return command === undefined ? undefined : { command };
}

function announce(address: URL, { url, coverage }: Upstream, file: string): void {
  if (coverage.complete) print(printable(coverage.text));
  else warn(coverage.text);
  print(`Point your client at ${chalk.bold(`${address.origin}/v1`)}`);
  const server = displayUrl(url).replace(/^\w+:\/\//, "");
  print(chalk.dim(`Recording ${server} into ${printable(file)}. Ctrl-C stops.`));
}

function summary(recorded: number, { judged, failures }: Tally, folder: string): string {
  const unjudged = recorded > judged ? `, ${recorded - judged} not judged` : "";
  const next = recorded > 0 ? ` Next: conform ${shellWord(folder)}` : "";
  return `\nRecorded ${plural(recorded, "exchange")}, ${failures} with a fault${unjudged}.${next}`;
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
        port: count("port", `The port to listen on. 0 takes any. Default: ${DEFAULT_PORT}`, 0, 65_535),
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
    const formats = await loadFormats(args.formats);
    // The judging process loads these too. Here, a mistake in them stops the command before it starts.
    loadLevels(args);
    const command = Array.isArray(args["--"]) ? args["--"].map(String) : [];
    const source = logSourceOf(args.serverLog, args.serverLogCmd);
    if ((args.upstream === undefined) === (command.length === 0))
      throw new ConformError("record needs either --upstream URL, or the server's command after --");
    if (command.length > 0 && source)
      throw new ConformError("--server-log goes with --upstream. A server that conform starts needs none");

    const stop = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
    const stopped = once(stop.signal, "abort").then(() => undefined);
    const { host, port = DEFAULT_PORT, out: folder, unstream = false } = args;
    const recorder = new Recorder({
      host,
      port,
      folder,
      unstream,
      repair: args.repair ? formats : undefined,
      warn,
    });
    const options: UpstreamOptions = {
      key: serverKey(),
      signal: stop.signal,
      warn,
      onComplaint: (text) => process.stderr.write(`${chalkStderr.dim("server:")} ${printable(text)}\n`),
    };
    let upstream: Upstream | undefined;
    let narration: JudgeProcess | undefined;
    let failure: unknown;
    try {
      const address = await recorder.listen();
      if (command.length > 0) print(`Starting ${printable(command[0] ?? "")} ...`);
      upstream =
        args.upstream === undefined
          ? await launch(command, Number(address.port), options)
          : await attachTo(args.upstream, { source, unstream }, options);
      const file = await recorder.record(upstream);
      narration = new JudgeProcess({ file, formats: args.formats, rule: args.rule, config: args.config });
      announce(address, upstream, file);
      const death = await Promise.race([stopped, upstream.died, recorder.broke]);
      if (death !== undefined) failure = new ConformError(death);
    } catch (error) {
      failure = error;
    }
    const recorded = await recorder.close();
    const [tally] = await Promise.all([narration?.finish(recorded ?? 0), upstream?.close()]);
    if (tally && recorded !== undefined) print(summary(recorded, tally, folder));
    if (failure && !stop.signal.aborted) throw failure;
    return EXIT.conforms;
  },
);
