import { join } from "node:path";
import { ConformError } from "../model/errors.js";
import { plural } from "../model/text.js";
import { promote, savePromotion } from "../recorder/promote.js";
import { findInputs, readExchanges } from "../replay/inputs.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { formatsOrParserOption, loadFormats } from "./formats.js";
import { repeatable, text, wholeNumber } from "./options.js";
import { print, shellWord, warn } from "./output.js";
import { loadLevels, ruleOptions } from "../replay/config.js";
import { redactOption, SecretScreen } from "../diagnose/secret-screen.js";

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
    const formats = await loadFormats(args.formats);
    const levels = loadLevels(args);
    const wanted = args.exchange
      ?.flatMap((list) => list.split(","))
      .map((value) => wholeNumber("exchange", value.replace(/^#/, ""), 1));
    const { recordings } = findInputs(args.recordings);
    const seen = new Set<number>();
    const conflicts: string[] = [];
    const sharing = new SecretScreen(args.redact === true, formats);
    for await (const [exchange, file] of readExchanges(recordings, warn)) {
      seen.add(exchange.number);
      if (wanted && !wanted.includes(exchange.number)) continue;
      const promotion = promote(exchange, file, formats, levels);
      if (!promotion) {
        warn(`${exchange.id} was passed over: its request holds no conversation, or is nested too deeply`);
        continue;
      }
      const path = join(args.out, promotion.name);
      const data = await sharing.screenCase(promotion.data, path);
      const comment = await sharing.screen(promotion.comment, path);
      const saved = savePromotion({ ...promotion, data, comment }, args.out, args.force === true);
      if (saved === "conflict") conflicts.push(path);
      else print(`${saved === "written" ? "Wrote" : "Unchanged:"} ${printable(path)}`);
      if (saved === "written" && promotion.review) warn(`${path} needs review: ${promotion.review}`);
    }

    sharing.report();
    const where = args.recordings.join(", ");
    if (seen.size === 0) throw new ConformError(`no recorded exchange was found in ${where}`);
    const absent = wanted?.find((number) => !seen.has(number));
    if (absent)
      throw new ConformError(
        `there is no exchange ${absent} among the ${plural(seen.size, "exchange")} in ${where}`,
      );
    if (conflicts.length > 0)
      throw new ConformError(
        `these cases exist with other content, and were kept. Use --force to overwrite them:\n${conflicts.join("\n")}`,
      );
    print(`Next: conform ${shellWord(args.out)} --llama-server BIN`);
    return EXIT.conforms;
  },
);
