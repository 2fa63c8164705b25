// What the commands that work on one failure have in common.
import { constants } from "node:os";
import type { Argv } from "yargs";
import { Judge } from "../../assert/judge.js";
import { loadFailingCase, type FailingCase } from "./failing-case.js";
import type { Target } from "../../replay/target.js";
import { OutputFile } from "../../report/output-file.js";
import { text, wholeNumber } from "../../cli/options.js";
import { shellWord, warn } from "../../cli/output.js";
import { loadLevels, ruleOptions } from "../../replay/config.js";
import { setUpFiles, templateFiles } from "../../replay/set-up-files.js";
import { namesTarget, targetOptions, targetsOf } from "../../replay/targets/create.js";

export const failureOptions = <T>(parser: Argv<T>) =>
  targetOptions(parser)
    .positional("file", { type: "string", demandOption: true, describe: "A case or a recording" })
    .options({
      exchange: text("The number of the exchange in a recording. Default: the first that failed"),
      finding: text("The fault, by its rule id or words of its message. Default: the first error"),
      ...ruleOptions,
    });

type FailureArgs = Awaited<ReturnType<typeof failureOptions<unknown>>["argv"]>;

export interface FailureContext {
  failingCase: FailingCase;
  /** Only those that flags name. */
  targets: Target[];
  judge: Judge;
  /** The files that no output may replace. */
  inputs: string[];
}

export async function loadFailureContext(args: FailureArgs): Promise<FailureContext> {
  // Exiting runs the handlers that end our servers and remove their files.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const { targets, formats } = await targetsOf(args);
  const judge = new Judge(formats, loadLevels(args));
  const exchange =
    args.exchange === undefined ? undefined : wholeNumber("exchange", args.exchange.replace(/^#/, ""), 1);
  const failingCase = await loadFailingCase(args.file, { exchange, finding: args.finding }, judge, warn);
  const templates = templateFiles(
    [{ file: failingCase.file, template: failingCase.data.template }],
    formats,
    args,
  );
  const inputs = [args.file, failingCase.file, ...setUpFiles(args), ...templates];
  return { failingCase, targets: namesTarget(args) ? targets : [], judge, inputs };
}

/** The file is either as it was or whole, whenever the process ends. */
export function writeWhole(path: string, content: string): void {
  const file = new OutputFile(path);
  file.write(content);
  file.finish();
}

/** The flags that the next command on the road needs again. */
export function carriedFlags({ finding, templates }: FailureArgs): string {
  const flags = Object.entries({ finding, templates });
  return flags.map(([flag, value]) => (value === undefined ? "" : ` --${flag} ${shellWord(value)}`)).join("");
}
