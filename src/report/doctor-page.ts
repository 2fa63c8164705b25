// The doctor's verdicts as one file that opens offline.
import { readFileSync } from "node:fs";
import { structuredPatch } from "diff";
import type { Check, Diagnosis } from "../core/diagnosis.js";
import { anyFix } from "./diagnosis-words.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import type { About, Hunk, TemplateDiffs } from "./page/about.js";
import { dataElement, pageShell } from "./page/shell.js";

/** It has a name of its own, so that the report of the failure stays. */
export const DOCTOR_PAGE = "reports/doctor.html";

function diffTemplates(own: string, fixed: string): Hunk[] {
  const { hunks } = structuredPatch("", "", own, fixed, "", "", { context: 3, stripTrailingCr: true });
  return hunks.map(({ oldStart, lines }) => ({
    start: oldStart,
    // A line that starts with a backslash only says that the text has no last line end.
    lines: lines.filter((line) => !line.startsWith("\\")),
  }));
}

export function diffFixTemplate(check: Check, ownTemplate = ""): Hunk[] | undefined {
  const file = anyFix(check)?.template;
  return file === undefined ? undefined : diffTemplates(ownTemplate, readFileSync(file, "utf8"));
}

const renderPage = (about: Omit<About, "columns">): string =>
  pageShell().join(dataElement("about", { columns: [], ...about }));

/** The viewer has no rules to ask which warnings matter. */
const withShownFindings = (check: Check): Check =>
  check.verdict === "works" ? { ...check, findings: noticeableWarnings(check.findings) } : check;

export function renderDoctorPage(diagnosis: Diagnosis, templateDiffs: TemplateDiffs = []): string {
  const checks = diagnosis.checks.map(withShownFindings);
  return renderPage({ doctor: { diagnosis: { ...diagnosis, checks }, templateDiffs } });
}

export const renderUnfinishedPage = (reason?: string): string =>
  renderPage({ unfinished: { at: new Date().toISOString(), reason } });
