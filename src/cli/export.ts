import { dirname, join } from "node:path";
import type { Case } from "../cases/schema.js";
import { ConformError } from "../model/errors.js";
import { stringifyJson } from "../model/json.js";
import type { Result } from "../model/result.js";
import {
  curlFile,
  evidenceFiles,
  evidenceOf,
  FILES,
  type Files,
  modeShowing,
  puppetFiles,
} from "../diagnose/export/bundle.js";
import { cppTest, lackOfCppTest } from "../diagnose/export/cpp-test.js";
import { checkFolder, replacedPaths, writeFolder } from "../diagnose/export/folder.js";
import { type Run, runOn, withOpen } from "../diagnose/failure/run.js";
import { asItRan, caseText, ownTemplate } from "../diagnose/failure/save.js";
import { secondOpinion } from "../diagnose/failure/second-opinion.js";
import { toSubject } from "../diagnose/failure/failing-case.js";
import { mainFinding, outcomeOf } from "../diagnose/failure/symptom.js";
import { PuppetTarget } from "../replay/targets/puppet.js";
import { findingHeadline, printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import {
  type FailureContext,
  failureOptions,
  loadFailureContext,
  writeWhole,
} from "../diagnose/failure/context.js";
import { text } from "./options.js";
import { print, shellWord, warn } from "./output.js";
import { checkPaths, isSameFile, refuseInputs } from "../replay/output-paths.js";
import { redactOption, SecretScreen } from "../diagnose/secret-screen.js";

const verdictOf = ({ status, findings }: Result): string =>
  [status, ...new Set(findings.map(({ rule, severity }) => `${rule} (${severity})`))].join(", ");

/** The run on the last target that shows the fault, or else on the last that can run the case. */
async function runToShow(
  { failingCase, targets, judge }: FailureContext,
  data: Case,
  words?: string,
): Promise<Run | undefined> {
  const runs: Run[] = [];
  for (const target of targets.toReversed()) {
    const run = await runOn(target, toSubject(failingCase, data), judge);
    if (mainFinding(run.result, words) || (words === undefined && run.result.status === "blocked"))
      return run;
    runs.push(run);
  }
  const ran = runs.find(({ observed }) => observed);
  const outcomes = runs.map(({ result }) => `${result.target}: ${outcomeOf(result)}`).join("\n");
  if (!ran && runs.some(({ result }) => result.status === "error")) throw new ConformError(outcomes);
  if (runs.length > 0)
    warn(
      `${failingCase.name} shows ${words === undefined ? "no failure" : `no "${words}"`} here:\n${outcomes}`,
    );
  return ran;
}

interface Wishes {
  finding?: string;
  model?: string;
}

async function filesOf(
  bench: FailureContext,
  sharing: SecretScreen,
  wishes: Wishes,
): Promise<{ files: Files; result?: Result; lackOfCpp?: string }> {
  const { failingCase, judge } = bench;
  const screened = await sharing.screenCase(failingCase.data, failingCase.name);
  const run = await runToShow(bench, screened, wishes.finding);
  if (run?.observed?.author === "script" && stringifyJson(screened) !== stringifyJson(failingCase.data)) {
    const { result } = await runOn(run.target, toSubject(failingCase), judge);
    if (verdictOf(result) !== verdictOf(run.result))
      throw sharing.changedVerdict(
        failingCase.name,
        `${verdictOf(result)} would become ${verdictOf(run.result)}`,
      );
  }
  const result = run?.result ?? failingCase.recorded;
  const finding = result && mainFinding(result, wishes.finding);
  const mode = modeShowing(result, finding);

  const own = ownTemplate(failingCase, run);
  const data = await sharing.screen(asItRan(screened, own, run), failingCase.name);
  const subject = toSubject(failingCase, data);
  const opinion = secondOpinion(subject, judge.formats, own?.text ?? run?.observed?.template);
  const files = evidenceFiles(subject, result && (await sharing.screen(evidenceOf(result), "the reply")));
  files.set(FILES.case, caseText(data, FILES.case));
  if (own) files.set(own.name, own.text);
  files.set(FILES.curl, curlFile(subject, mode, wishes.model));
  const lack = lackOfCppTest(subject, opinion);
  if (lack === undefined) files.set(FILES.cpp, cppTest(subject, opinion));
  if (run?.target instanceof PuppetTarget) {
    const exhibit = await run.target.exhibit(toSubject(failingCase, screened), mode);
    const args = await sharing.screen(exhibit.args, "the server's flags");
    for (const [name, content] of puppetFiles({ ...exhibit, args }, subject, finding))
      files.set(name, content);
  }
  return { files, result, lackOfCpp: lack };
}

function checkBundlePath(folder: string, { failingCase }: FailureContext, given: string): void {
  if ([given, failingCase.file].some((file) => isSameFile(dirname(file), folder)))
    throw new ConformError(`${folder} holds the input. Write the export elsewhere`);
  checkFolder(folder);
}

export const exportCommand = defineCommand(
  "export <file>",
  "Write a failure as evidence for llama.cpp's maintainers",
  (parser) =>
    failureOptions(parser)
      .options({
        as: {
          ...text("bundle: a folder with all of it. cpp: a test for tests/test-chat.cpp. curl: a script"),
          choices: ["bundle", "cpp", "curl"],
          default: "bundle",
        },
        out: text("Where to write it. Default: export/NAME for a bundle, else the standard output"),
        redact: redactOption,
      })
      .example("$0 export small.yaml --llama-server ./llama-server", "A bundle that runs without conform")
      .example("$0 export small.yaml --as cpp", "")
      .example("$0 export recordings --exchange 3 --as curl --redact --out request.sh", ""),
  async (args) => {
    const bench = await loadFailureContext(args);
    const { failingCase, targets, judge } = bench;
    const folder = args.out ?? join("export", failingCase.name);
    if (args.as === "bundle") checkBundlePath(folder, bench, args.file);
    else if (args.out !== undefined) checkPaths([args.out], bench.inputs);

    const sharing = new SecretScreen(args.redact === true, judge.formats);
    const { files, result, lackOfCpp } = await withOpen(targets, () => filesOf(bench, sharing, args));
    if (args.as !== "bundle") {
      const content = files.get(args.as === "cpp" ? FILES.cpp : FILES.curl)?.toString();
      if (content === undefined)
        throw new ConformError(`${failingCase.name} gives no C++ test: ${lackOfCpp}`);
      if (args.out === undefined) process.stdout.write(content);
      else {
        writeWhole(args.out, content);
        print(`Wrote ${printable(args.out)}`);
      }
      sharing.report();
      return EXIT.conforms;
    }

    refuseInputs(replacedPaths(folder, files), bench.inputs);
    writeFolder(folder, files);
    const finding = result && mainFinding(result, args.finding);
    if (finding)
      print(`On ${printable(result.target)}: ${findingHeadline(await sharing.screen(finding, "the reply"))}`);
    print(`Wrote ${printable(folder)}: ${printable([...files.keys()].sort().join(", "))}`);
    if (lackOfCpp) print(`There is no C++ test: ${lackOfCpp}.`);
    if (files.has(FILES.run)) print(`Check it: sh ${shellWord(join(folder, FILES.run))} BIN`);
    else if (failingCase.data.output !== undefined)
      print("With --llama-server BIN, it also gets a tiny model and a script that show the fault.");
    sharing.report();
    return EXIT.conforms;
  },
);
