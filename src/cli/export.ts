import { join } from "node:path";
import { EXIT } from "../core/options.js";
import { FILES } from "../diagnose/export/bundle.js";
import { EXPORT_KINDS, type ExportOutcome, exportFailure } from "../diagnose/export.js";
import { namesOtherEngine } from "../replay/targets/options.js";
import { findingHeadline, printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { failureLibraryOptions, failureOptions, redactOption, text } from "./options.js";
import { print, shellWord } from "./output.js";
import { interruptible } from "./signals.js";

function printBundle(
  folder: string,
  { files, shown, noCppTest, hasOutput }: ExportOutcome,
  isOnOtherEngine: boolean,
): void {
  if (shown) print(`On ${printable(shown.target)}: ${findingHeadline(shown.finding)}`);
  print(`Wrote ${printable(folder)}: ${printable(files.join(", "))}`);
  if (noCppTest) print(`There is no C++ test: ${noCppTest}.`);
  const program = files.some((name) => name.endsWith(".py")) ? "PYTHON" : "BIN";
  if (files.includes(FILES.run)) print(`Check it: sh ${shellWord(join(folder, FILES.run))} ${program}`);
  else if (hasOutput && !isOnOtherEngine)
    print("With --llama-server BIN, it also gets a tiny model and a script that show the fault.");
}

export const exportCommand = defineCommand(
  "export <file>",
  "Write a failure as evidence for an engine's maintainers",
  (parser) =>
    failureOptions(parser)
      .options({
        as: {
          ...text("bundle: a folder with all of it. cpp: a test for tests/test-chat.cpp. curl: a script"),
          choices: EXPORT_KINDS,
          default: "bundle",
        },
        out: text("Where to write it. Default: export/NAME for a bundle, else the standard output"),
        redact: redactOption,
      })
      .example("$0 export small.yaml --llama-server ./llama-server", "A bundle that runs without conform")
      .example("$0 export small.yaml --as cpp", "")
      .example("$0 export recordings --exchange 3 --as curl --redact --out request.sh", ""),
  async (args) => {
    const as = EXPORT_KINDS.find((kind) => kind === args.as);
    const outcome = await interruptible((signal) =>
      exportFailure({ ...failureLibraryOptions(args), as, signal }),
    );
    if (outcome.out === undefined) process.stdout.write(outcome.text ?? "");
    else if (as === "bundle") printBundle(outcome.out, outcome, namesOtherEngine(args));
    else print(`Wrote ${printable(outcome.out)}`);
    return EXIT.conforms;
  },
);
