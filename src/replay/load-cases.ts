import { loadCase } from "../cases/load.js";
import type { Subject } from "../core/subject.js";
import type { Registry } from "../formats/registry.js";
import { ConformError, describeError } from "../util/errors.js";
import { checkRuleId } from "./config.js";

function checkNames(
  { file, format, formatDeclaration, expectedFindings, promotedFor = [], levels = {} }: Subject,
  formats: Registry,
): void {
  try {
    if (format !== undefined && !formatDeclaration) formats.get(format);
  } catch (error) {
    throw new ConformError(`${file}: format: ${describeError(error)}`);
  }
  for (const id of expectedFindings) checkRuleId(id, `${file}: expect.findings`);
  for (const id of promotedFor) checkRuleId(id, `${file}: promoted_for`);
  for (const id of Object.keys(levels)) checkRuleId(id, `${file}: rules`);
}

/** Loads all cases before any runs, so that a broken one is reported at once. */
export function loadCases(files: readonly string[], formats: Registry): Subject[] {
  const byId = new Map<string, Subject>();
  for (const file of files) {
    const subject = loadCase(file);
    checkNames(subject, formats);
    const twin = byId.get(subject.id);
    if (twin) throw new ConformError(`${file}: the id "${subject.id}" is also that of ${twin.file}`);
    byId.set(subject.id, subject);
  }
  return [...byId.values()];
}
