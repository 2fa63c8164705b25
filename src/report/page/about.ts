import type { Diagnosis } from "../../core/diagnosis.js";
import type { Column } from "../../core/result.js";
import type { Shell } from "../../util/shells/command.js";
import type { RunVerdict } from "../tally.js";

/** What a page knows beside its results. */
export interface About {
  columns: readonly Column[];
  /** Only of a run that has ended. */
  verdict?: RunVerdict;
  /** The name of the file that the page was written to. */
  file?: string;
  /** That of whoever wrote the page, for the commands that it offers. */
  shell?: Shell;
  /** The words that start conform for the user who made the page. */
  program?: string[];
  baseline?: BaselineUse;
  /** It shows the bundled recording. */
  isDemo?: boolean;
  /** On the doctor's page, which has no results. */
  doctor?: DoctorPage;
  /** In place of that, until a run of the doctor has its verdicts. */
  unfinished?: UnfinishedRun;
}

/** The baseline that a run was held against. */
export interface BaselineUse {
  file: string;
  /** Why it may not apply to this run. */
  warning?: string;
}

/** Neighbouring lines of a unified diff. Each starts with a plus, a minus or a space. */
export interface Hunk {
  /** The number of its first line in the user's template. */
  start: number;
  lines: string[];
}

/** For each check, how the template of its fix differs from the user's. */
export type TemplateDiffs = (Hunk[] | undefined)[];

export interface DoctorPage {
  diagnosis: Diagnosis;
  templateDiffs: TemplateDiffs;
}

export interface UnfinishedRun {
  at: string;
  /** Absent while it runs, and if it was stopped. */
  reason?: string;
}
