// The doctor's verdicts, for a CI job or a pull request.
import { stripVTControlCharacters } from "node:util";
import type { Diagnosis } from "../core/diagnosis.js";
import { clip } from "../util/text.js";
import { diagnosisLines } from "./diagnosis-text.js";
import { code } from "./markdown.js";

/** With these, the file stays under the 65,536 characters that GitHub allows a comment. */
const MAX_ROWS = 50;
const MAX_TEXT_CHARACTERS = 30_000;

/** Only a fence that is longer than any in the text keeps that from becoming markup. */
function fenced(text: string): string {
  const longestRun = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function diagnosisMarkdown(diagnosis: Diagnosis): string {
  const { checks } = diagnosis;
  const working = checks.filter(({ verdict }) => verdict === "works");
  const failingFirst = [...checks.filter((check) => !working.includes(check)), ...working];
  const rows = failingFirst.slice(0, MAX_ROWS).map(({ subject, verdict, baseline, cause, condition }) => {
    const remark = cause ?? condition;
    return `| ${code(subject)} | ${verdict}${baseline ? ` (${baseline})` : ""} | ${remark ? code(remark) : ""} |`;
  });
  const text = stripVTControlCharacters(diagnosisLines(diagnosis).join("\n")).trim();
  const parts = [
    `## conform doctor: ${working.length} of ${checks.length} working`,
    ["| Subject | Verdict | Why |", "| --- | --- | --- |", ...rows].join("\n"),
    ...(checks.length > rows.length ? [`And ${checks.length - rows.length} more.`] : []),
    fenced(clip(text, MAX_TEXT_CHARACTERS)),
  ];
  return `${parts.join("\n\n")}\n`;
}
