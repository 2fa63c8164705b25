import chalk from "chalk";
import { list, named, positional, required, text, toggle, withDefault } from "../core/option-kinds.js";
import { EXIT, portOption } from "../core/options.js";
import { Library } from "../replay/serve/library.js";
import { recordingListener } from "../replay/serve/listener.js";
import { printable } from "../report/terminal-text.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { LOOPBACK, RECORDER_PORT, serving } from "../util/serving.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { print, warn } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

export const serveCommand = defineCommand({
  usage: "serve <recordings..>",
  describe: "Answer a client from a recording, with no model",
  options: {
    recordings: required(positional(list(text("Recordings, imports, or folders of them")))),
    timing: toggle("Send each chunk as late as it came. Default: at once"),
    ignore: list(text("A part of the request that may differ, such as user or messages[0].content")),
    port: withDefault(RECORDER_PORT, portOption),
    host: withDefault(LOOPBACK, named("an address", "The address to listen on")),
  },
  examples: [
    ["$0 serve recordings", "Give an agent the same replies again"],
    ["$0 serve recordings --timing --ignore 'messages[0]'", "As slowly, whatever the system prompt"],
  ],
  isServer: true,
  async run(options) {
    const library = new Library(options.ignore);
    for await (const [exchange] of readExchanges(findInputs(options.recordings).recordings, warn))
      await library.add(exchange);
    if (library.size === 0)
      throw new ConformError(`no recorded exchange was found in ${options.recordings.join(", ")}`);

    let [answered, refused] = [0, 0];
    const listener = recordingListener(library, {
      timed: options.timing === true,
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
    await serving(options, listener, async (address) => {
      print(`Point your client at ${chalk.bold(`${address}/v1`)}`);
      print(chalk.dim(`Serving ${plural(library.size, "exchange")}. Ctrl-C stops.`));
      await stopped(signal);
    });
    print(`\nAnswered ${plural(answered, "request")}, and refused ${refused}.`);
    return EXIT.conforms;
  },
});
