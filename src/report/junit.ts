import { stripVTControlCharacters } from "node:util";
import xmlbuilder, { type XMLElement } from "xmlbuilder";
import type { Result } from "../core/result.js";
import { remember } from "../util/remember.js";
import { clip, unicodeEscape } from "../util/text.js";
import { fold } from "./folding.js";
import { openReport } from "./output-file.js";
import type { Reporter } from "./reporter.js";
import { intervalText } from "./tally.js";
import { findingLines } from "./terminal-text.js";

/** XML has no way at all to write these characters, so they are shown as escapes. */
const inXml = (text: string): string => text.replace(/[^\P{Cc}\t\n]|\p{Cs}|[\ufffe\uffff]/gu, unicodeEscape);

interface ResultElement {
  tag: "failure" | "error" | "skipped";
  message: string;
  type?: string;
}

interface TestCase {
  name: string;
  ms: number;
  /** A pass has none. */
  outcome?: ResultElement;
  details: string;
}

const KNOWN = "The baseline lists this failure.";

/** To a CI server, a file of nothing but skips is green. */
const NOTHING_CHECKED: TestCase = {
  name: "something was checked",
  ms: 0,
  outcome: { tag: "error", message: "Nothing was checked: every case was blocked or skipped." },
  details: "",
};

function chooseOutcome(result: Result): ResultElement | undefined {
  const { status, baseline, reason = "" } = result;
  if (status === "fail" && baseline !== "known") {
    const faults = fold(result).map(({ finding }) => finding);
    const first = faults.find(({ severity, known }) => severity === "error" && !known) ?? faults[0];
    const headline = first ? `${first.rule} [${first.layer}] ${first.message}` : reason;
    return { tag: "failure", message: clip(headline, 300), type: first?.rule };
  }
  if (baseline === "lost")
    return { tag: "failure", message: `It passed when the baseline was written. ${reason}`, type: "lost" };
  if (status === "pass") return undefined;
  return { tag: status === "error" ? "error" : "skipped", message: baseline === "known" ? KNOWN : reason };
}

function describeCase(result: Result, ms: number): TestCase {
  const { baseline, rate, reason, file } = result;
  const outcome = chooseOutcome(result);
  const lines = [
    baseline === "known" && KNOWN,
    baseline === "lost" ? outcome?.message : reason,
    rate && `${rate.passed} of ${rate.runs} replies were as expected (${intervalText(rate)}).`,
    stripVTControlCharacters(findingLines(result).join("\n")),
    outcome && `File: ${file}`,
  ];
  return { name: result.case, ms, outcome, details: lines.filter(Boolean).join("\n") };
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

const count = (cases: TestCase[], tag: ResultElement["tag"]): number =>
  cases.filter(({ outcome }) => outcome?.tag === tag).length;

const sumUp = (cases: TestCase[]) => ({
  tests: cases.length,
  failures: count(cases, "failure"),
  errors: count(cases, "error"),
  time: seconds(cases.reduce((sum, { ms }) => sum + ms, 0)),
});

/** Jenkins' xUnit plug-in refuses any attribute that its schema lacks, such as a case's `file`. */
function addSuite(root: XMLElement, suiteName: string, cases: TestCase[]): void {
  const classname = inXml(suiteName);
  const suite = root.ele("testsuite", { name: classname, ...sumUp(cases), skipped: count(cases, "skipped") });
  for (const { name, ms, outcome, details } of cases) {
    const test = suite.ele("testcase", { classname, name: inXml(name), time: seconds(ms) });
    // Jenkins shows the message, and GitLab only the element's text.
    if (outcome) {
      const { tag, message, type } = outcome;
      test.ele(tag, { message: inXml(message), ...(type && { type }) }).txt(inXml(details || message));
    } else if (details) test.ele("system-out").txt(inXml(details));
  }
}

/** One suite for each column. What does not fail the run, such as a known failure, is skipped. */
export function junitReporter(path: string): Reporter {
  const file = openReport(path);
  const suites = new Map<string, TestCase[]>();
  // Cases overlap, so each is given the wait for its result. Those add up to the time of the run.
  let lastResultAt = performance.now();
  return {
    discard: () => file.discard(),
    add(result) {
      const now = performance.now();
      remember(suites, result.target, () => []).push(describeCase(result, now - lastResultAt));
      lastResultAt = now;
    },
    finish(verdict) {
      const named = [...suites];
      if (verdict === "checked-nothing") named.push(["conform", [NOTHING_CHECKED]]);
      const root = xmlbuilder.create("testsuites", { encoding: "UTF-8" });
      root.att({ name: "conform", ...sumUp(named.flatMap(([, cases]) => cases)) });
      for (const [name, cases] of named) addSuite(root, name, cases);
      file.write(`${root.end({ pretty: true })}\n`);
      file.finish();
    },
  };
}
