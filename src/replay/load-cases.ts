import { RULES } from "../assert/rules/index.js";
import { loadCase } from "../cases/load.js";
import type { Subject } from "../core/subject.js";
import type { Registry } from "../formats/registry.js";
import { ConformError, describeError } from "../util/errors.js";

function checkNames(
  { file, format, formatDeclaration, expectedFindings, promotedFor = [], levels = {} }: Subject,
  formats: Registry,
): void {
  try {
    if (format !== undefined && !formatDeclaration) formats.get(format);
  } catch (error) {
    throw new ConformError(`${file}: format: ${describeError(error)}`);
  }
  const known = RULES.map(({ id }) => id);
  const named = {
    "expect.findings": expectedFindings,
    promoted_for: promotedFor,
    rules: Object.keys(levels),
  };
  for (const [field, ids] of Object.entries(named)) {
    const unknown = ids.find((id) => !known.includes(id));
    if (unknown !== undefined)
      throw new ConformError(`${file}: ${field}: unknown rule "${unknown}". Known: ${known.join(", ")}`);
  }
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
