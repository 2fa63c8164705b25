import chalk from "chalk";
import { EXIT } from "../core/options.js";
import { Library } from "../replay/serve/library.js";
import { recordingListener } from "../replay/serve/listener.js";
import { printable } from "../report/terminal-text.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { LOOPBACK, serving } from "./listening.js";
import { count, repeatable, text } from "./options.js";
import { print, warn } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

/** The recorder's, so that an agent needs no other setting. */
const DEFAULT_PORT = 8090;

export const serveCommand = defineCommand(
  "serve <recordings..>",
  "Answer a client from a recording, with no model",
  (parser) =>
    parser
      .positional("recordings", {
        type: "string",
        array: true,
        demandOption: true,
        describe: "Recordings, imports, or folders of them",
      })
      .options({
        timing: { type: "boolean", describe: "Send each chunk as late as it came. Default: at once" },
        ignore: repeatable("A part of the request that may differ, such as user or messages[0].content"),
        port: count("port", `The port to listen on. 0 takes any. Default: ${DEFAULT_PORT}`),
        host: { ...text("The address to listen on"), default: LOOPBACK },
      })
      .example("$0 serve recordings", "Give an agent the same replies again")
      .example(
        "$0 serve recordings --timing --ignore 'messages[0]'",
        "As slowly, whatever the system prompt",
      ),
  async (args) => {
    const library = new Library(args.ignore);
    for await (const [exchange] of readExchanges(findInputs(args.recordings).recordings, warn))
      await library.add(exchange);
    if (library.size === 0)
      throw new ConformError(`no recorded exchange was found in ${args.recordings.join(", ")}`);

    let [answered, refused] = [0, 0];
    const listener = recordingListener(library, {
      timed: args.timing === true,
      onAnswer(id) {
        answered++;
        print(`Answered with ${printable(id)}`);
      },
      onRefusal(message) {
        refused++;
        warn(message);
      },
    });
    const signal = stopSignal();
    await serving({ host: args.host, port: args.port ?? DEFAULT_PORT }, listener, async (address) => {
      print(`Point your client at ${chalk.bold(`${address}/v1`)}`);
      print(chalk.dim(`Serving ${plural(library.size, "exchange")}. Ctrl-C stops.`));
      await stopped(signal);
    });
    print(`\nAnswered ${plural(answered, "request")}, and refused ${refused}.`);
    return EXIT.conforms;
  },
);
