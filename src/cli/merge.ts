import { list, positional, required, text, withDefault } from "../core/option-kinds.js";
import { GATE_OPTIONS, Gate } from "../replay/gate.js";
import { mergeResults } from "../replay/merge.js";
import { ConformError } from "../util/errors.js";
import { defineCommand } from "./command.js";
import { print, REPORT_PAGE, warn } from "./output.js";

export const mergeCommand = defineCommand({
  usage: "merge <files..>",
  describe: "Join the --json results of shards, or of runs on different targets, into one report",
  options: {
    files: required(positional(list(text("Results files")))),
    ...GATE_OPTIONS,
    html: withDefault(REPORT_PAGE, GATE_OPTIONS.html),
  },
  examples: [["$0 merge shard-1.json shard-2.json --baseline baseline.json --markdown summary.md"]],
  async run(options) {
    const { columns, results } = mergeResults(options.files, warn);
    if (results.length === 0) throw new ConformError("these files hold no result");
    return Gate.use({ ...options, print, warn }, { inputs: options.files, columns }, async (gate) => {
      await gate.start(columns);
      for (const result of results) await gate.add(result);
      return gate.finish().exitCode;
    });
  },
});
