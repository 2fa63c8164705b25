// The doctor's verdicts as one file that opens offline.
import { readFileSync } from "node:fs";
import { structuredPatch } from "diff";
import type { Check, Diagnosis } from "../core/diagnosis.js";
import { anyFix } from "./diagnosis-words.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import type { About, Hunk, PageCheck } from "./page/about.js";
import { dataElement, pageShell } from "./page/shell.js";

/** It has a name of its own, so that the report of the failure stays. */
export const DOCTOR_PAGE = "reports/doctor.html";

/** The set-up on which a subject was checked, before any change. */
export interface Tested {
  server: string;
  template?: string;
}

function diffTemplates(own: string, fixed: string): Hunk[] {
  const { hunks } = structuredPatch("", "", own, fixed, "", "", { context: 3, stripTrailingCr: true });
  return hunks.map(({ oldStart, lines }) => ({
    start: oldStart,
    // A line that starts with a backslash only says that the text has no last line end.
    lines: lines.filter((line) => !line.startsWith("\\")),
  }));
}

function toPageCheck(check: Check, { server, template = "" }: Tested): PageCheck {
  const file = anyFix(check)?.template;
  const templateDiff = file === undefined ? undefined : diffTemplates(template, readFileSync(file, "utf8"));
  const findings = check.verdict === "works" ? noticeableWarnings(check.findings) : check.findings;
  return { ...check, findings, server, templateDiff };
}

/** `tested` has an item for each check, in their order. */
export function renderDoctorPage({ checks, notes }: Diagnosis, tested: readonly Tested[]): string {
  const pageChecks = checks.map((check, index) => toPageCheck(check, tested[index] as Tested));
  const about: About = { columns: [], doctor: { checks: pageChecks, notes } };
  const [head, tail] = pageShell();
  return head + dataElement("about", about) + tail;
}
