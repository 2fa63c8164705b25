import { mergeResults } from "../replay/merge.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { Gate, gateOptions } from "./gate.js";

export const mergeCommand = defineCommand(
  "merge <files..>",
  "Join the --json results of shards, or of runs on different targets, into one report",
  (parser) =>
    parser
      .positional("files", { type: "string", array: true, demandOption: true, describe: "Results files" })
      .options(gateOptions)
      .example("$0 merge shard-1.json shard-2.json --baseline baseline.json --markdown summary.md", ""),
  async (args) => {
    const { columns, results } = mergeResults(args.files);
    const gate = new Gate(args, { inputs: args.files, columns });
    for (const result of results) gate.add(result);
    const code = gate.finish();
    // Shards that checked nothing must not add up to a green run.
    return gate.tally.checked + gate.tally.of("blocked") === 0 ? EXIT.couldNotRun : code;
  },
);
