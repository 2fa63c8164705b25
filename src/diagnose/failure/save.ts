import { basename, extname } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import { type Case, caseSchema } from "../../cases/schema.js";
import { keepCaseFlags } from "../../engines/case-flags.js";
import type { Run } from "../../replay/runner.js";
import { findTemplate } from "../../templates/files.js";
import { digestOf } from "../../util/digest.js";
import { stringifyJson } from "../../util/json.js";
import type { FailingCase } from "./failing-case.js";

export interface TemplateFile {
  name: string;
  text: string;
}

/** The template that lies beside the case, or the one that the user gave in its place. Others go by name. */
export function ownTemplate({ data, file }: FailingCase, run?: Run): TemplateFile | undefined {
  const own = run?.target.ownTemplate;
  if (own !== undefined) {
    const hash = digestOf(own).slice(0, 8);
    return { name: `${run?.result.format ?? "template"}-${hash}.jinja`, text: own };
  }
  if (data.template === undefined) return undefined;
  const text = findTemplate(data.template, file);
  return text === undefined ? undefined : { name: basename(data.template), text };
}

/** The case with the template and the parsing flags of its run. */
export function asItRan(data: Case, template?: TemplateFile, run?: Run): Case {
  const parsing = keepCaseFlags(run?.observed?.serverArgs ?? data.server_args ?? []);
  return {
    ...data,
    $schema: undefined,
    template: template?.name ?? data.template,
    server_args: parsing.length > 0 ? parsing : undefined,
  };
}

/** The case as the text of `path`, with its fields in their usual order. */
export function caseText(data: Case, path: string): string {
  const fields = Object.keys(caseSchema.shape) as (keyof Case)[];
  const ordered = Object.fromEntries(fields.map((field) => [field, data[field]])) as Case;
  return extname(path).toLowerCase() === ".json" ? `${stringifyJson(ordered, 2)}\n` : caseToYaml(ordered);
}
