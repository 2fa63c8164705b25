import { join } from "node:path";
import { EXIT } from "../core/options.js";
import { FILES } from "../diagnose/export/bundle.js";
import { EXPORT_OPTIONS, type ExportOutcome, exportFailure } from "../diagnose/export.js";
import { findingHeadline, printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { onProgress, print, shellWord, warn } from "./output.js";
import { interruptible } from "./signals.js";

function printBundle(folder: string, { files, shown, noCppTest, hasOutput, runWith }: ExportOutcome): void {
  if (shown) print(`On ${printable(shown.target)}: ${findingHeadline(shown.finding)}`);
  print(`Wrote ${printable(folder)}: ${printable(files.join(", "))}`);
  if (noCppTest) print(`There is no C++ test: ${noCppTest}.`);
  if (files.includes(FILES.runOnWindows))
    print(
      `Check it: powershell -ExecutionPolicy Bypass -File ${shellWord(join(folder, FILES.runOnWindows))} ${runWith}`,
    );
  else if (runWith) print(`Check it: sh ${shellWord(join(folder, FILES.run))} ${runWith}`);
  else if (hasOutput)
    print("With --llama-server BIN, it also gets a tiny model and a script that show the fault.");
}

export const exportCommand = defineCommand({
  usage: "export <file>",
  describe: "Write a failure as evidence for an engine's maintainers",
  options: EXPORT_OPTIONS,
  examples: [
    ["$0 export small.yaml --llama-server ./llama-server", "A bundle that runs without conform"],
    ["$0 export small.yaml --as cpp"],
    ["$0 export recordings --exchange 3 --as curl --out request.sh"],
  ],
  async run(options) {
    const outcome = await interruptible((signal) => exportFailure({ ...options, signal, warn, onProgress }));
    if (outcome.out === undefined) process.stdout.write(outcome.text ?? "");
    else if (options.as === "bundle") printBundle(outcome.out, outcome);
    else print(`Wrote ${printable(outcome.out)}`);
    return EXIT.conforms;
  },
});
