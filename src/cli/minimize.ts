import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { SingleBar } from "cli-progress";
import type { Case } from "../cases/schema.js";
import { readTemplateFile } from "../cases/templates.js";
import { ConformError } from "../model/errors.js";
import { asArray, stringifyJson } from "../model/json.js";
import { declaredTools } from "../model/request.js";
import { clip, plural } from "../model/text.js";
import { withOpen } from "../diagnose/failure/run.js";
import { asItRan, caseText, ownTemplate, type TemplateFile } from "../diagnose/failure/save.js";
import { type SeenFailure, minimize } from "../diagnose/minimize/shrink-case.js";
import { sizeOf } from "../diagnose/minimize/reduction.js";
import { keywordsLeft } from "../diagnose/minimize/schemas.js";
import { findStart } from "../diagnose/minimize/start.js";
import { findingHeadline, printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { carriedFlags, failureOptions, loadFailureContext, writeWhole } from "../diagnose/failure/context.js";
import { text } from "./options.js";
import { print, shellWord, warn } from "./output.js";
import { checkPaths, isSameFile, MINIMIZED_TAG } from "../replay/output-paths.js";

function measure(data: Case): string {
  const { request, output } = data;
  return [
    plural(asArray(request.messages ?? request.input).length, "message"),
    plural(declaredTools(request).length, "tool"),
    ...(output === undefined ? [] : [`${plural(output.length, "character")} of output`]),
    `${plural(sizeOf(data), "byte")} in all`,
  ].join(", ");
}

function saveTemplate({ name, text: template }: TemplateFile, out: string): void {
  const path = join(dirname(out), name);
  if (!existsSync(path)) writeWhole(path, template);
  else if (readTemplateFile(path) !== template)
    throw new ConformError(`${path} is another template than the case's. Give --out another folder`);
}

function printWhatIsLeft({ data, finding }: SeenFailure): void {
  print(findingHeadline(finding));
  const keywords = keywordsLeft(data.request);
  for (const { name } of declaredTools(data.request)) {
    print(`Tool left: ${printable(name)}`);
    for (const { path, value } of keywords.filter(({ tool }) => tool === name))
      print(`  needs ${printable(`${path}: ${clip(stringifyJson(value), 80)}`)}`);
  }
}

export const minimizeCommand = defineCommand(
  "minimize <file>",
  "Shrink a failure to the least that still shows it",
  (parser) =>
    failureOptions(parser)
      .options({ out: text("Where to write the small case. Default: NAME.min.yaml") })
      .example("$0 minimize case.yaml --llama-server ./llama-server --out small.yaml", "")
      .example(
        "$0 minimize recordings --exchange 3 --llama-server ./old --llama-server ./new",
        "Keep it passing on old",
      )
      .example("$0 minimize case.yaml --server http://127.0.0.1:8080", "Shrink the request on a live model"),
  async (args) => {
    const { failingCase, targets, judge, inputs } = await loadFailureContext(args);
    if (targets.length === 0)
      throw new ConformError(
        "minimize needs something to fail on: --llama-server BIN, --server URL or --parser MODULE",
      );
    const out = args.out ?? `${failingCase.name}.min.yaml`;
    if (![".yaml", ".yml", ".json"].includes(extname(out).toLowerCase()))
      throw new ConformError(`--out takes the name of a case, which ends in .yaml or .json, not "${out}"`);
    if ([args.file, failingCase.file].some((input) => isSameFile(input, out)))
      throw new ConformError(`${out} is the input. Write the small case elsewhere`);
    checkPaths([out], inputs, "a minimized case");

    const best = await withOpen(targets, async () => {
      const start = await findStart(failingCase, targets, judge, args.finding);
      const { target } = start.run;
      const template = ownTemplate(failingCase, start.run);
      if (template) saveTemplate(template, out);
      const tags = [...new Set([...(start.data.tags ?? []), MINIMIZED_TAG])];
      // The id would clash with the original's, and the title and the live answer went with the full request.
      const save = ({ data, run }: SeenFailure): void =>
        writeWhole(
          out,
          caseText(
            { ...asItRan(data, template, run), id: undefined, title: undefined, live: undefined, tags },
            out,
          ),
        );
      save(start);
      const passing = start.passingTargets.map(({ label }) => label).join(", ");
      print(`Keeping on ${printable(target.label)}: ${findingHeadline(start.finding)}`);
      if (passing) print(`Keeping a pass on ${printable(passing)}`);
      print(`${"start".padEnd(10)} ${measure(start.data)}`);

      const bar = new SingleBar({
        format: "{part}: run {value}, {duration_formatted}",
        clearOnComplete: true,
        linewrap: true,
      });
      const stopped = (): void => {
        bar.stop();
        warn(`stopped early. ${out} holds the smallest case so far`);
      };
      process.once("exit", stopped);
      let [runs, shown, now] = [0, measure(start.data), measure(start.data)];
      const smallest = await minimize(failingCase, start, judge, {
        onRun(part) {
          if (bar.isActive) bar.update(++runs, { part });
          else bar.start(Infinity, ++runs, { part });
        },
        onSmaller(smaller) {
          save(smaller);
          now = measure(smaller.data);
        },
        onPartDone(part) {
          if (now === shown) return;
          bar.stop();
          print(`${part.padEnd(10)} ${now}`);
          shown = now;
        },
      }).finally(() => bar.stop());
      process.off("exit", stopped);
      print(`\nWrote ${printable(out)} after ${plural(runs, "run")}.`);
      return smallest;
    });
    printWhatIsLeft(best);
    const next = best.data.output === undefined ? "export" : "bisect";
    const flags = next === "export" ? "--server URL" : "--llama-server old=BIN --llama-server new=BIN";
    print(`Next: conform ${next} ${shellWord(out)} ${flags}${carriedFlags(args)}`);
    return EXIT.conforms;
  },
);
