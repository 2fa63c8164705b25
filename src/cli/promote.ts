import { EXIT } from "../core/options.js";
import { promote } from "../diagnose/promote.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import {
  exchangeNumber,
  formatsOrParserOption,
  libraryOptions,
  redactOption,
  repeatable,
  ruleOptions,
  text,
} from "./options.js";
import { print, shellWord } from "./output.js";

export const promoteCommand = defineCommand(
  "promote <recordings..>",
  "Turn recorded exchanges into cases",
  (parser) =>
    parser
      .positional("recordings", {
        type: "string",
        array: true,
        demandOption: true,
        describe: "Recordings, or folders of them",
      })
      .options({
        formats: formatsOrParserOption,
        ...ruleOptions,
        exchange: repeatable("Only the exchange with this number, as printed while recording. Default: all"),
        out: { ...text("The folder for the cases"), default: "cases" },
        force: { type: "boolean", describe: "Overwrite a case that was changed since it was promoted" },
        redact: redactOption,
      })
      .example("$0 promote recordings --exchange 3", "")
      .example("$0 promote recordings --exchange 3 --redact", "For a case that others will see"),
  async (args) => {
    await promote({
      ...libraryOptions(args),
      exchange: args.exchange?.flatMap((list) => list.split(",")).map(exchangeNumber),
      onCase: ({ path, written }) => print(`${written ? "Wrote" : "Unchanged:"} ${printable(path)}`),
    });
    print(`Next: conform ${shellWord(args.out)} --llama-server BIN`);
    return EXIT.conforms;
  },
);
