import { EXIT } from "../core/options.js";
import { PROMOTE_OPTIONS, promote } from "../diagnose/promote.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { print, shellWord, warn } from "./output.js";

export const promoteCommand = defineCommand({
  usage: "promote <recordings..>",
  describe: "Turn recorded exchanges into cases",
  options: PROMOTE_OPTIONS,
  examples: [
    ["$0 promote recordings --exchange 3"],
    ["$0 promote recordings --exchange 3 --no-redact", "For a case that keeps its secrets"],
  ],
  async run(options) {
    await promote({
      ...options,
      warn,
      onCase: ({ path, written }) => print(`${written ? "Wrote" : "Unchanged:"} ${printable(path)}`),
    });
    print(`Next: conform ${shellWord(options.out)} --llama-server BIN`);
    return EXIT.conforms;
  },
});
