import { once } from "node:events";
import chalk from "chalk";
import { Judge } from "../assert/judge.js";
import { displayUrl } from "../llama/http.js";
import { ConformError } from "../model/errors.js";
import type { Exchange } from "../model/exchange.js";
import { plural } from "../model/text.js";
import { Recorder } from "../recorder/recorder.js";
import { subjectOfExchange } from "../recorder/subject.js";
import { attachTo, launch, type Upstream } from "../recorder/upstream.js";
import { exchangeLines } from "../report/exchange-line.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { formatsOrParserOption, loadFormats } from "./formats.js";
import { count, serverKey, text } from "./options.js";
import { print, shellWord, warn } from "./output.js";
import { loadLevels, ruleOptions } from "./rules.js";

const DEFAULT_PORT = 8090;

/** Prints each exchange as it is judged, and says once for each cause why raw output is missing. */
class Narrator {
  readonly #causes = new Set<string>();
  exchanges = 0;
  failures = 0;

  constructor(readonly judge: Judge) {}

  tell(exchange: Exchange, file: string): void {
    this.exchanges++;
    const subject = subjectOfExchange(exchange, file, this.judge.formats);
    const result = this.judge.judge(subject, "recorded", subject.recorded);
    if (result.status === "fail") this.failures++;
    print(exchangeLines(exchange, result));
    const cause = exchange.rawMissing;
    if (cause === undefined || this.#causes.has(cause) || result.status === "skip") return;
    this.#causes.add(cause);
    warn(`no raw output for #${exchange.number}: ${cause}`);
  }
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
        "server-log": text("That server's --verbose log, which shows the raw output of streams"),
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
      .example("$0 record --upstream localhost:8080 --server-log server.log", "Use a running one"),
  async (args) => {
    const formats = await loadFormats(args.formats);
    const command = Array.isArray(args["--"]) ? args["--"].map(String) : [];
    if ((args.upstream === undefined) === (command.length === 0))
      throw new ConformError("record needs either --upstream URL, or the server's command after --");
    if (command.length > 0 && args.serverLog !== undefined)
      throw new ConformError("--server-log goes with --upstream. A server that conform starts needs none");

    const stop = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
    const stopped = once(stop.signal, "abort").then(() => undefined);
    const narrator = new Narrator(new Judge(formats, loadLevels(args)));
    const { host, port = DEFAULT_PORT, out: folder, unstream = false } = args;
    const recorder = new Recorder({
      host,
      port,
      folder,
      unstream,
      repair: args.repair ? formats : undefined,
      warn,
      onExchange: (exchange, file) => narrator.tell(exchange, file),
    });
    let upstream: Upstream | undefined;
    let death: string | undefined;
    try {
      const address = await recorder.listen();
      if (command.length > 0) print(`Starting ${printable(command[0] ?? "")} ...`);
      upstream =
        args.upstream === undefined
          ? await launch(command, stop.signal, (text) =>
              process.stderr.write(`${chalk.dim("server:")} ${printable(text)}\n`),
            )
          : await attachTo(args.upstream, { logFile: args.serverLog, unstream, key: serverKey(), warn });
      const file = await recorder.record(upstream);
      print(`Point your client at ${chalk.bold(`${address}/v1`)}`);
      print(
        chalk.dim(
          `Recording ${displayUrl(upstream.url).replace(/^\w+:\/\//, "")} into ${printable(file)}. Ctrl-C stops.`,
        ),
      );
      death = await Promise.race([stopped, upstream.died]);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      await recorder.close();
      await upstream?.close();
    }
    const { exchanges, failures } = narrator;
    print(
      `\nRecorded ${plural(exchanges, "exchange")}, ${failures} with a fault.${exchanges > 0 ? ` Next: conform ${shellWord(folder)}` : ""}`,
    );
    if (death !== undefined && !stop.signal.aborted) throw new ConformError(death);
    return EXIT.conforms;
  },
);
