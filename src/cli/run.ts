import { toggle, withDefault } from "../core/option-kinds.js";
import { EXIT, type ExitCode } from "../core/options.js";
import { outputPaths } from "../replay/gate.js";
import { inputPaths, RUN_OPTIONS, type RunOptions, run } from "../replay/run.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { ConformError } from "../util/errors.js";
import { defineCommand } from "./command.js";
import { complain, onProgress, REPORT_PAGE, warn } from "./output.js";
import { Progress } from "./progress.js";
import { interruptible } from "./signals.js";

async function runWithProgress(options: RunOptions): Promise<ExitCode> {
  const progress = new Progress();
  const { exitCode } = await interruptible((signal) =>
    run({
      ...options,
      signal,
      warn,
      keepResults: false,
      print: (text) => progress.print(text),
      onProgress(line) {
        progress.stop();
        onProgress(line);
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

export const runCommand = defineCommand({
  usage: ["run [paths..]", "$0"],
  describe: "Run cases and judge recordings",
  options: {
    ...RUN_OPTIONS,
    html: withDefault(REPORT_PAGE, RUN_OPTIONS.html),
    watch: toggle("Run again when a case, template, parser or binary changes"),
  },
  examples: [
    ["$0 recordings", "Judge recorded traffic"],
    ["$0 cases --llama-server new=./llama-server", "Replay cases on a build"],
    [
      "$0 --llama-server ./llama-server --model-file m.gguf -- --reasoning off",
      "Test a model's template, with your flags",
    ],
    ["$0 --client codex --server localhost:8080", "See whether an agent can use a server"],
    ["$0 --server localhost:8080 --repeat 5", "Run the live suite"],
  ],
  async run({ watch, ...options }) {
    if (watch) return runOnEachChange(options);
    return runWithProgress(options).catch((error) => {
      // A commit whose server does not even start says nothing about the fault.
      if (!(options.bisectSkip && error instanceof ConformError)) throw error;
      complain(error.message);
      return EXIT.untestable;
    });
  },
});
