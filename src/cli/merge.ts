import { ConformError } from "../model/errors.js";
import { mergeResults } from "../replay/merge.js";
import { defineCommand } from "./command.js";
import { Gate, gateOptions } from "../replay/gate.js";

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
    if (results.length === 0) throw new ConformError("these files hold no result");
    const gate = new Gate(args, { inputs: args.files, columns });
    for (const result of results) gate.add(result);
    return gate.finish();
  },
);
