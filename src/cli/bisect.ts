import { EXIT } from "../core/options.js";
import { BISECT_OPTIONS, type BisectOutcome, bisect, type TestedBuild } from "../diagnose/bisect.js";
import { describeOutcome } from "../diagnose/failure/main-finding.js";
import { inStatusColour, printable } from "../report/terminal-text.js";
import { clip } from "../util/text.js";
import { defineCommand } from "./command.js";
import { onProgress, print, warn } from "./output.js";
import { interruptible } from "./signals.js";

function verdict({ mark, result, finding }: TestedBuild): string {
  if (mark === "unknown")
    return `${inStatusColour("skip", "skipped")} (${printable(describeOutcome(result))}${result.status === "fail" ? "; see --finding" : ""})`;
  if (!finding) return inStatusColour("pass", mark);
  return `${inStatusColour("fail", mark)}   ${printable(`${finding.rule}: ${clip(finding.message, 100)}`)}`;
}

/** What the marks say beside the answer. */
function remarks(outcome: BisectOutcome): string[] {
  const labels = outcome.builds.map(({ label }) => printable(label));
  const marks = outcome.builds.map(({ mark }) => mark);
  const firstBad = outcome.builds.findIndex(({ label }) => label === outcome.firstBad);
  const lastGood = marks.slice(0, firstBad).lastIndexOf("good");
  const unknown = labels.slice(lastGood + 1, firstBad);
  const turns = marks.flatMap((mark, index) => {
    const before = marks.slice(0, index).findLast((each) => each === "good" || each === "bad");
    if (index <= firstBad || !mark || mark === "unknown" || mark === before) return [];
    return `The fault is ${mark === "good" ? "gone" : "back"} in ${labels[index]}.`;
  });
  return [
    lastGood < 0
      ? "No earlier build was seen to pass, so the fault may be older."
      : `The last good build before it is ${labels[lastGood]}.`,
    ...(unknown.length > 0 ? [`It may have come with ${unknown.join(" or ")}, which could not tell.`] : []),
    ...turns,
  ];
}

export const bisectCommand = defineCommand({
  usage: "bisect <file>",
  describe: "Find the first build that shows a failure",
  options: BISECT_OPTIONS,
  examples: [
    ["$0 bisect case.yaml --llama-server a=./a --llama-server b=./b --llama-server c=./c", "Oldest first"],
  ],
  epilogue: "The last line printed is the label of the first bad build.",
  async run(options) {
    let width = 0;
    const outcome = await interruptible((signal) =>
      bisect({
        ...options,
        warn,
        onProgress,
        signal,
        onStart(labels) {
          width = Math.max(...labels.map((label) => printable(label).length));
        },
        onBuild: (build) => print(`${printable(build.label).padEnd(width)}  ${verdict(build)}`),
      }),
    );
    print("");
    for (const remark of remarks(outcome)) print(remark);
    print(`The first bad build is\n${printable(outcome.firstBad)}`);
    return EXIT.conforms;
  },
});
