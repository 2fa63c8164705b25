import { createRequire } from "node:module";
import { stripVTControlCharacters } from "node:util";
import type { Builder, TestSuite } from "junit-report-builder";
import type { Result } from "../core/result.js";
import { clip } from "../util/text.js";
import { fold } from "./folding.js";
import { OutputFile } from "./output-file.js";
import type { Reporter } from "./reporter.js";
import { intervalText } from "./tally.js";
import { findingLines } from "./terminal-text.js";

/** XML has no way at all to write these characters, so they are shown as escapes. */
const inXml = (text: string): string =>
  text.replace(
    /[^\P{Cc}\t\n]|\p{Cs}|[\ufffe\uffff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function addCase(suite: TestSuite, result: Result): void {
  const { case: id, target, status, baseline, rate, file, reason = "" } = result;
  const test = suite.testCase().className(inXml(target)).name(inXml(id)).file(inXml(file));
  const details = inXml(stripVTControlCharacters(findingLines(result).join("\n")));
  const faults = fold(result).map(({ finding }) => finding);
  const first = faults.find(({ severity, known }) => severity === "error" && !known) ?? faults[0];
  const headline = inXml(clip(first ? `${first.rule} [${first.layer}] ${first.message}` : reason, 300));
  if (status === "fail" && baseline !== "known") {
    test.failure(headline, first?.rule).stacktrace(details);
    return;
  }
  if (baseline === "lost") test.failure(inXml(`It passed when the baseline was written. ${reason}`), "lost");
  else if (status === "error") test.error(inXml(reason));
  else if (status !== "pass") test.skipped();
  const notes = [
    baseline === "known" && "The baseline lists this failure.",
    status !== "error" && inXml(reason),
    rate && `${rate.passed} of ${rate.runs} replies were as expected (${intervalText(rate)}).`,
    details,
  ].filter(Boolean);
  if (notes.length > 0) test.standardOutput(notes.join("\n"));
}

/** One suite for each column. What does not fail the run, such as a known failure, is skipped. */
export function junitReporter(path: string): Reporter {
  const file = new OutputFile(path);
  // Its types do not describe what an ES module gets from it.
  const junit: Builder = createRequire(import.meta.url)("junit-report-builder");
  const builder = junit.newBuilder().name("conform");
  const suites = new Map<string, TestSuite>();
  return {
    discard: () => file.discard(),
    add(result) {
      const suite = suites.get(result.target) ?? builder.testSuite().name(inXml(result.target));
      suites.set(result.target, suite);
      addCase(suite, result);
    },
    finish(verdict) {
      // To a CI server, a file of nothing but skips is green.
      if (verdict === "checked-nothing")
        builder
          .testSuite()
          .name("conform")
          .testCase()
          .className("conform")
          .name("something was checked")
          .error("Nothing was checked: every case was blocked or skipped.");
      file.write(`${builder.build()}\n`);
      file.finish();
    },
  };
}
