import type { Case } from "../cases/schema.js";
import { EXIT, flags, labelled } from "../core/options.js";
import { declaredTools } from "../core/request.js";
import { conformCommand } from "../diagnose/doctor/own-program.js";
import { sizeOf } from "../diagnose/minimize/reduction.js";
import { keywordsLeft } from "../diagnose/minimize/schemas.js";
import {
  MINIMIZE_OPTIONS,
  type MinimizeOptions,
  type MinimizeOutcome,
  minimize,
} from "../diagnose/minimize.js";
import { parserFlags, sortEngineFlags } from "../engines/parser-flags.js";
import { DEFAULT_ENGINE } from "../engines/registry.js";
import { namedEngines } from "../replay/targets/named.js";
import { findingHeadline, printable } from "../report/terminal-text.js";
import { asArray, stringifyJson } from "../util/json.js";
import { clip, plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { onProgress, print, shellWord, warn } from "./output.js";
import { createBar } from "./progress.js";
import { interruptible } from "./signals.js";

function measure(data: Case): string {
  const { request, output } = data;
  return [
    plural(asArray(request.messages ?? request.input).length, "message"),
    plural(declaredTools(request).length, "tool"),
    ...(output === undefined ? [] : [`${plural(output.length, "character")} of output`]),
    `${plural(sizeOf(data), "byte")} in all`,
  ].join(", ");
}

function printWhatIsLeft({ case: data, finding }: MinimizeOutcome): void {
  print(findingHeadline(finding));
  const keywords = keywordsLeft(data.request);
  for (const { name } of declaredTools(data.request)) {
    print(`Tool left: ${printable(name)}`);
    for (const { path, value } of keywords.filter(({ tool }) => tool === name))
      print(`  needs ${printable(`${path}: ${clip(stringifyJson(value), 80)}`)}`);
  }
}

async function minimizeWithProgress(options: MinimizeOptions): Promise<MinimizeOutcome> {
  const bar = createBar({ format: "{part}: run {value}, {duration_formatted}" });
  let written: string | undefined;
  let shownSize = "";
  function printSize(part: string, data: Case): void {
    const size = measure(data);
    if (size === shownSize) return;
    bar.stop();
    print(`${part.padEnd(10)} ${size}`);
    shownSize = size;
  }
  try {
    return await minimize({
      ...options,
      onStart({ out, target, finding, passingTargets, case: data }) {
        written = out;
        print(`Keeping on ${printable(target)}: ${findingHeadline(finding)}`);
        if (passingTargets.length > 0) print(`Keeping a pass on ${printable(passingTargets.join(", "))}`);
        printSize("start", data);
      },
      onRun: (part, runs) =>
        bar.isActive ? bar.update(runs, { part }) : bar.start(Infinity, runs, { part }),
      onPartDone: printSize,
    }).finally(() => bar.stop());
  } catch (error) {
    if (written !== undefined) warn(`stopped early. ${written} holds the smallest case so far`);
    throw error;
  }
}

/** The flags of two versions of the engine that has the fault. */
function twoVersions(label: string, options: MinimizeOptions): string {
  const isTarget = (option: string): boolean => (labelled(option).label ?? option) === label;
  const engine = namedEngines(options).find(({ replay }) => options[replay.option]?.some(isTarget));
  const { flag, placeholder } = (engine ?? DEFAULT_ENGINE).replay;
  return `--${flag} old=${placeholder} --${flag} new=${placeholder}`;
}

/** A fault of a live model needs that model again. Any other can be looked for in builds. */
function nextCommand({ out, live, target }: MinimizeOutcome, options: MinimizeOptions): string {
  const { finding, templates, model, serverArgs } = options;
  const takesModel = namedEngines(options).some(({ replay }) => !replay.sortFlags);
  const command = live
    ? `export ${shellWord(out)} --server URL`
    : `bisect ${shellWord(out)} ${twoVersions(target, options)}`;
  // A case holds llama-server's flags, but not the parsers that another engine was given.
  const parsers = parserFlags(sortEngineFlags(serverArgs));
  const more = [
    ...flags({ finding, templates, model: takesModel ? model : undefined }),
    ...(parsers.length > 0 ? ["--", ...parsers] : []),
  ];
  return [conformCommand(), command, ...more.map(shellWord)].join(" ");
}

export const minimizeCommand = defineCommand({
  usage: "minimize <file>",
  describe: "Shrink a failure to the least that still shows it",
  options: MINIMIZE_OPTIONS,
  examples: [
    ["$0 minimize case.yaml --llama-server ./llama-server --out small.yaml"],
    [
      "$0 minimize recordings --exchange 3 --llama-server ./old --llama-server ./new",
      "Keep it passing on old",
    ],
    ["$0 minimize case.yaml --server http://127.0.0.1:8080", "Shrink the request on a live model"],
  ],
  async run(options) {
    const outcome = await interruptible((signal) =>
      minimizeWithProgress({ ...options, signal, warn, onProgress }),
    );
    print(`\nWrote ${printable(outcome.out)} after ${plural(outcome.runs, "run")}.`);
    printWhatIsLeft(outcome);
    print(`Next: ${nextCommand(outcome, options)}`);
    return EXIT.conforms;
  },
});
