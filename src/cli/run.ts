import type { Argv } from "yargs";
import { EXIT, type ExitCode } from "../core/options.js";
import { outputPaths } from "../replay/gate.js";
import { inputPaths, type RunOptions, run } from "../replay/run.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { ConformError } from "../util/errors.js";
import { defineCommand } from "./command.js";
import {
  count,
  gateOptions,
  libraryOptions,
  repeatable,
  ruleOptions,
  targetOptions,
  text,
} from "./options.js";
import { complain } from "./output.js";
import { Progress } from "./progress.js";
import { interruptible } from "./signals.js";

const runOptions = (parser: Argv) =>
  targetOptions(parser)
    .positional("paths", {
      type: "string",
      array: true,
      describe: "Cases, recordings or folders. Default: ./cases, else the bundled cases",
    })
    .options({
      ...ruleOptions,
      ...gateOptions,
      bundled: { type: "boolean", describe: "Run the bundled cases, as well as any paths" },
      generate: count(
        "generate",
        "Also draw this many calls from --tools, as --template writes them. --seed varies them",
      ),
      tools: text("For --generate: a request, a case, a recording or an MCP list of tools"),
      client: repeatable("Run an agent's kinds of request: claude-code, codex, opencode, pi, or a recording"),
      grep: text("Run only what matches this pattern, by id, title or tag"),
      shard: text("I/N runs the I-th of N parts. conform merge joins their --json files"),
      strict: { type: "boolean", describe: "A live model's poor choices fail the run too" },
      watch: { type: "boolean", describe: "Run again when a case, template, parser or binary changes" },
      "require-target": { type: "boolean", describe: "For CI: refuse a run of only conform's own parsers" },
      "bisect-skip": {
        type: "boolean",
        describe: "For git bisect run: exit with 125 where a case cannot run",
      },
    })
    .group(Object.keys(gateOptions), "Outputs:")
    .group(["strict"], "Replay on a live model:")
    .example("$0 recordings", "Judge recorded traffic")
    .example("$0 cases --llama-server new=./llama-server", "Replay cases on a build")
    .example(
      "$0 --llama-server ./llama-server --model-file m.gguf -- --reasoning off",
      "Test a model's template, with your flags",
    )
    .example("$0 --client codex --server localhost:8080", "See whether an agent can use a server")
    .example("$0 --server localhost:8080 --repeat 5", "Run the live suite");

async function runWithProgress(options: RunOptions): Promise<ExitCode> {
  const progress = new Progress();
  const { exitCode } = await interruptible((signal) =>
    run({
      ...options,
      signal,
      keepResults: false,
      print: (text) => progress.print(text),
      onProgress(line) {
        progress.stop();
        options.onProgress?.(line);
      },
      onStart: (total) => progress.start(total),
      onResult: () => progress.advance(),
    }).finally(() => progress.stop()),
  );
  return exitCode;
}

async function runOnEachChange(options: RunOptions): Promise<never> {
  const { watch } = await import("./watch.js");
  const argv = process.argv.slice(2).filter((word) => !/^--watch(?:=|$)/.test(word));
  const read = [
    ...inputPaths(options),
    ...setUpFiles(options),
    ...(options.baseline ? [options.baseline] : []),
  ];
  return watch(argv, read, outputPaths(options));
}

export const runCommand = defineCommand(
  ["run [paths..]", "$0"],
  "Run cases and judge recordings",
  runOptions,
  async (args) => {
    const options = libraryOptions(args);
    if (args.watch) return runOnEachChange(options);
    return runWithProgress(options).catch((error) => {
      // A commit whose server does not even start says nothing about the fault.
      if (!(args.bisectSkip && error instanceof ConformError)) throw error;
      complain(error.message);
      return EXIT.untestable;
    });
  },
);
