import type { Diagnosis } from "../../core/diagnosis.js";
import type { Column } from "../../core/result.js";
import type { RunVerdict } from "../tally.js";

/** What a page knows beside its results. */
export interface About {
  columns: readonly Column[];
  /** Only of a run that has ended. */
  verdict?: RunVerdict;
  /** The name of the file that the page was written to. */
  file?: string;
  /** It shows the bundled recording. */
  isDemo?: boolean;
  /** On the doctor's page, which has no results. */
  doctor?: DoctorPage;
}

export interface DoctorPage {
  diagnosis: Diagnosis;
  /** By the path of a template that a fix names: how it differs from the user's, as a unified diff. */
  templateDiffs: Record<string, string>;
}
