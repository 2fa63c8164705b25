// Writes a case to a new place, with the template that it needs there.
import { createHash } from "node:crypto";
import { basename, extname } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import { type Case, caseSchema } from "../../cases/schema.js";
import { findTemplate } from "../../cases/templates.js";
import { stringifyJson } from "../../model/json.js";
import type { Specimen } from "./specimen.js";

export interface TemplateFile {
  name: string;
  text: string;
}

/** The template that lies beside the case, or `own`, which the user gave in its place. Others go by name. */
export function ownTemplate({ data, file }: Specimen, own?: string): TemplateFile | undefined {
  if (own !== undefined) {
    const hash = createHash("sha256").update(own).digest("hex").slice(0, 8);
    return { name: `${data.format ?? "template"}-${hash}.jinja`, text: own };
  }
  if (data.template === undefined) return undefined;
  const text = findTemplate(data.template, file);
  return text === undefined ? undefined : { name: basename(data.template), text };
}

/** The case as the text of `path`, with its fields in their usual order. */
export function caseText(data: Case, path: string): string {
  const fields = Object.keys(caseSchema.shape) as (keyof Case)[];
  const ordered = Object.fromEntries(fields.map((field) => [field, data[field]])) as Case;
  return extname(path).toLowerCase() === ".json" ? `${stringifyJson(ordered, 2)}\n` : caseToYaml(ordered);
}
