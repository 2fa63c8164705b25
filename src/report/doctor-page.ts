// The doctor's verdicts as one file that opens offline.
import { readFileSync } from "node:fs";
import { structuredPatch } from "diff";
import type { Check } from "../core/diagnosis.js";
import { anyFix } from "./diagnosis-words.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import type { About, Hunk, PageCheck } from "./page/about.js";
import { dataElement, pageShell } from "./page/shell.js";

/** It has a name of its own, so that the report of the failure stays. */
export const DOCTOR_PAGE = "reports/doctor.html";

/** The set-up on which a subject was checked, before any change. */
interface Tested {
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

export function toPageCheck(check: Check, { server, template = "" }: Tested): PageCheck {
  const file = anyFix(check)?.template;
  const templateDiff = file === undefined ? undefined : diffTemplates(template, readFileSync(file, "utf8"));
  const findings = check.verdict === "works" ? noticeableWarnings(check.findings) : check.findings;
  return { ...check, findings, server, templateDiff };
}

export function renderDoctorPage(doctor: { checks: PageCheck[]; notes: string[] }): string {
  const about: About = { columns: [], doctor };
  const [head, tail] = pageShell();
  return head + dataElement("about", about) + tail;
}
