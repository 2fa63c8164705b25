import { Gate } from "../replay/gate.js";
import { mergeResults } from "../replay/merge.js";
import { ConformError } from "../util/errors.js";
import { defineCommand } from "./command.js";
import { gateOptions } from "./options.js";
import { print, warn } from "./output.js";

export const mergeCommand = defineCommand(
  "merge <files..>",
  "Join the --json results of shards, or of runs on different targets, into one report",
  (parser) =>
    parser
      .positional("files", { type: "string", array: true, demandOption: true, describe: "Results files" })
      .options(gateOptions)
      .example("$0 merge shard-1.json shard-2.json --baseline baseline.json --markdown summary.md", ""),
  async (args) => {
    const { columns, results } = mergeResults(args.files, warn);
    if (results.length === 0) throw new ConformError("these files hold no result");
    return Gate.use({ ...args, print, warn }, { inputs: args.files, columns }, async (gate) => {
      gate.start(columns);
      for (const result of results) gate.add(result);
      return gate.finish().exitCode;
    });
  },
);
