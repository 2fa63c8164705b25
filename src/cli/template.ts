import { named, positional, required, text } from "../core/option-kinds.js";
import { CONFIG_FILES, EXIT, formatsOption, serverKey } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { checkPaths } from "../replay/output-paths.js";
import { writeWhole } from "../report/output-file.js";
import { printable } from "../report/terminal-text.js";
import { templateFrom } from "../templates/sources.js";
import { defineCommand } from "./command.js";
import { print } from "./output.js";

export const templateCommand = defineCommand({
  usage: "template <source>",
  describe: "Print the chat template of a model",
  options: {
    source: required(positional(text("A GGUF file, a recording, a server's URL or a Hugging Face model id"))),
    out: named("a path", "Write it to this file, and print its format"),
    formats: formatsOption,
  },
  examples: [["$0 template model.gguf --out model.jinja"], ["$0 template Qwen/Qwen3-0.6B"]],
  async run({ source, out, formats }) {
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
});
