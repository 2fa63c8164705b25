// The cases that a set-up's template writes.
import { listTemplateScenarios, writeScenarioCase } from "../../cases/from-template/scenario-cases.js";
import type { CaseWriters, TemplateCase } from "../../cases/from-template/template-case.js";
import { findWriters } from "../../replay/template-cases.js";
import { remember } from "../../util/remember.js";
import type { TestRequest } from "./question.js";
import type { Servers } from "./servers.js";
import { AS_IT_IS, isLive, type SetUp } from "./set-up.js";

const TEMPLATE_FILE = "template.jinja";

export const thinksByDefault = (setUp: SetUp): boolean =>
  !setUp.server.engine.traits.parsingFacts(setUp.server.listArgs(setUp), {}).thinkingOff;

const toRequests = (written: TemplateCase): TestRequest[] =>
  "data" in written ? [{ data: { ...written.data, id: written.id } }] : [];

interface Written {
  /** Absent if the template shows no calls. */
  writers?: CaseWriters;
  requests: TestRequest[];
}

export class TemplateRequests {
  readonly #byTemplate = new Map<string, Promise<Written>>();

  constructor(readonly servers: Servers) {}

  /** A preamble does not change what the model writes, so it has no say here. */
  of(setUp: SetUp): Promise<Written> {
    const { template } = setUp;
    if (template === undefined || isLive(setUp)) return Promise.resolve({ requests: [] });
    return remember(this.#byTemplate, template, () => this.#write(setUp, template));
  }

  async #write(setUp: SetUp, template: string): Promise<Written> {
    const { formats } = this.servers;
    const settings = setUp.server.forRendering(setUp);
    const renderers = settings ? [await this.servers.targetFor({ ...setUp, ...settings, ...AS_IT_IS })] : [];
    const found = await findWriters(template, formats, renderers);
    if (found.writers.length === 0) return { requests: [] };
    const { format } = formats.readTemplate(template);
    const writers = { writers: found.writers, format, formats, templateFile: TEMPLATE_FILE };
    const requests: TestRequest[] = [];
    for (const [id, scenario] of listTemplateScenarios(format))
      requests.push(...toRequests(await writeScenarioCase(id, scenario, writers)));
    return { writers, requests };
  }
}
