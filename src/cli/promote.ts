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
    const { cases } = await promote({
      ...options,
      warn,
      onCase: ({ path, written }) => print(`${written ? "Wrote" : "Unchanged:"} ${printable(path)}`),
    });
    const next = `conform ${shellWord(options.out)}`;
    if (cases.some(({ needsLiveModel }) => !needsLiveModel)) print(`Next: ${next} --llama-server BIN`);
    if (cases.some(({ needsLiveModel }) => needsLiveModel))
      print(`Next: ${next} --server URL, since a case without raw output needs the live model`);
    return EXIT.conforms;
  },
});
