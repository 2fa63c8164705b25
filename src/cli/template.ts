import { EXIT, serverKey } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { checkPaths } from "../replay/output-paths.js";
import { writeWhole } from "../report/output-file.js";
import { printable } from "../report/terminal-text.js";
import { templateFrom } from "../templates/sources.js";
import { CONFIG_FILES } from "../traffic/input-files.js";
import { defineCommand } from "./command.js";
import { formatsOption, text } from "./options.js";
import { print } from "./output.js";

export const templateCommand = defineCommand(
  "template <source>",
  "Print the chat template of a model",
  (parser) =>
    parser
      .positional("source", {
        type: "string",
        demandOption: true,
        describe: "A GGUF file, a recording, a server's URL or a Hugging Face model id",
      })
      .options({ out: text("Write it to this file, and print its format"), formats: formatsOption })
      .example("$0 template model.gguf --out model.jinja", "")
      .example("$0 template Qwen/Qwen3-0.6B", ""),
  async ({ source, out, formats }) => {
    if (out !== undefined)
      checkPaths([out], [source, ...(formats ?? []), ...CONFIG_FILES], "a chat template");
    const template = await templateFrom(source, serverKey());
    if (out === undefined) {
      process.stdout.write(process.stdout.isTTY ? template.replace(/[^\n\t]+/g, printable) : template);
      return EXIT.conforms;
    }
    writeWhole(out, template);
    const format = (await loadFormats(formats)).recognise({ template });
    print(`Wrote ${printable(out)}. Its format is ${format?.id ?? "not known"}.`);
    return EXIT.conforms;
  },
);
