// Reads what `doctor --json` wrote.
import { z } from "zod";
import { parseData } from "../cases/data-file.js";
import { DIAGNOSIS_VERSION, type Diagnosis } from "../core/diagnosis.js";
import { head } from "../traffic/importers/traffic-files.js";
import { readTextFile } from "../util/text-file.js";

const texts = z.array(z.string());
const fix = z.looseObject({ steps: texts, caveats: texts, command: z.string() });
const finding = z.looseObject({ rule: z.string(), layer: z.string(), message: z.string() });

const diagnosisFile = z.looseObject({
  version: z.literal(
    DIAGNOSIS_VERSION,
    "this release cannot read a diagnosis of that version. Upgrade conform",
  ),
  checks: z.array(
    z.looseObject({
      subject: z.string(),
      verdict: z.enum(["works", "fixable", "broken"]),
      findings: z.array(finding),
      tried: texts,
      fix: fix.optional(),
      partial_fix: fix.optional(),
      optional_fix: fix.optional(),
    }),
  ),
  fix: fix.extend({ serves: texts }).optional(),
  notes: texts,
});

export const isDiagnosisFile = (file: string): boolean => /^\s*\{[^[{]*"checks"\s*:\s*\[/.test(head(file));

export const readDiagnosis = (file: string): Diagnosis =>
  parseData(readTextFile(file), file, diagnosisFile) as unknown as Diagnosis;
