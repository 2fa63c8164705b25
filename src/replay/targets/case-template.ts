// The template with which a case runs, on an engine that renders one.
import { isBundled } from "../../cases/bundled.js";
import type { Subject } from "../../core/subject.js";
import { TemplateRefused } from "../../templates/hub.js";
import type { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import { noOutput } from "./scripted.js";

export const OTHER_FORMAT = {
  skipped: "Its output is written for another format or layout of calls than your template has.",
};

/** Hundreds of skipped bundled cases would bury those of the user's own template. The user's cases all get a result. */
export function coversWithTemplate(subject: Subject, templates: TemplateLibrary): boolean {
  if (templates.options.own === undefined || !isBundled(subject.file)) return true;
  return subject.output !== undefined && templates.fits(subject);
}

export async function findTemplateToRun(
  subject: Subject,
  templates: TemplateLibrary,
): Promise<string | { skipped: string }> {
  try {
    return await templates.templateFor(subject);
  } catch (error) {
    if (!(error instanceof ConformError)) throw error;
    if (subject.output === undefined)
      return subject.template === undefined ? noOutput(subject) : { skipped: error.message };
    // Few users have every gated model, or every template with a known fault. The rest of the corpus is still worth running.
    const mayBeMissing = error instanceof TemplateRefused || subject.tags.includes("fault");
    if (mayBeMissing && isBundled(subject.file)) return { skipped: error.message };
    throw error;
  }
}
