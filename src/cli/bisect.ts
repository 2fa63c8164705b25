import { unjudged } from "../assert/judge.js";
import { ConformError } from "../model/errors.js";
import type { Finding, Result } from "../model/result.js";
import { clip } from "../model/text.js";
import { bisect, type Mark } from "../diagnose/bisect-search.js";
import { runOn, withOpen } from "../diagnose/failure/run.js";
import { toSubject } from "../diagnose/failure/failing-case.js";
import { outcomeOf } from "../diagnose/failure/symptom.js";
import { inColourOf, printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { failureOptions, loadFailureContext } from "../diagnose/failure/context.js";
import { print } from "./output.js";

function verdict(mark: Mark, result: Result, finding?: Finding): string {
  if (mark === "untold")
    return `${inColourOf("skip", "passed over")} (${printable(outcomeOf(result))}${result.status === "fail" ? "; see --finding" : ""})`;
  if (!finding) return inColourOf("pass", mark);
  return `${inColourOf("fail", mark)}   ${printable(`${finding.rule}: ${clip(finding.message, 100)}`)}`;
}

/** What the marks say beside the answer. */
function remarks(labels: string[], marks: (Mark | undefined)[], firstBad: number): string[] {
  const lastGood = marks.slice(0, firstBad).lastIndexOf("good");
  const untold = labels.slice(lastGood + 1, firstBad);
  const turns = marks.flatMap((mark, index) => {
    const before = marks.slice(0, index).findLast((each) => each === "good" || each === "bad");
    if (index <= firstBad || !mark || mark === "untold" || mark === before) return [];
    return `The fault is ${mark === "good" ? "gone" : "back"} in ${labels[index]}.`;
  });
  return [
    lastGood < 0
      ? "No earlier build was seen to pass, so the fault may be older."
      : `The last good build before it is ${labels[lastGood]}.`,
    ...(untold.length > 0 ? [`It may have come with ${untold.join(" or ")}, which could not tell.`] : []),
    ...turns,
  ];
}

export const bisectCommand = defineCommand(
  "bisect <file>",
  "Find the first build that shows a failure",
  (parser) =>
    failureOptions(parser)
      .options({ all: { type: "boolean", describe: "Run every build, for a fault that comes and goes" } })
      .example(
        "$0 bisect case.yaml --llama-server a=./a --llama-server b=./b --llama-server c=./c",
        "Oldest first",
      )
      .epilogue("The last line printed is the label of the first bad build."),
  async (args) => {
    const { failingCase, targets, judge } = await loadFailureContext(args);
    if (targets.length < 2)
      throw new ConformError(
        "bisect needs two builds or more, the oldest first: --llama-server LABEL=BIN for each",
      );
    const subject = toSubject(failingCase);
    const labels = targets.map(({ label }) => printable(label));
    const width = Math.max(...labels.map(({ length }) => length));

    async function run(index: number): Promise<Result> {
      const target = targets[index];
      if (!target) throw new RangeError(`there is no build ${index}`);
      try {
        return (await withOpen([target], () => runOn(target, subject, judge))).result;
      } catch (error) {
        if (!(error instanceof ConformError)) throw error;
        return unjudged(subject, target.label, "error", error.message);
      }
    }
    const { marks, firstBad } = await bisect(targets.length, run, {
      finding: args.finding,
      all: args.all,
      onMark: (index, mark, result, shown) =>
        print(`${labels[index]?.padEnd(width)}  ${verdict(mark, result, shown)}`),
    });
    if (firstBad === undefined)
      throw new ConformError(
        marks.includes("good")
          ? `no build ${args.finding === undefined ? "fails" : `has a finding with "${args.finding}" on`} ${failingCase.name}`
          : `no build could run ${failingCase.name}`,
      );
    print("");
    for (const remark of remarks(labels, marks, firstBad)) print(remark);
    print(`The first bad build is\n${labels[firstBad]}`);
    return EXIT.conforms;
  },
);
