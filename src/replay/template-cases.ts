import { join } from "node:path";
import { asChat, wouldMeet, writeAgentCalls } from "../cases/from-template/agent-cases.js";
import { listGeneratedCalls, writeGeneratedCase } from "../cases/from-template/generated-cases.js";
import { listTemplateScenarios, writeScenarioCase } from "../cases/from-template/scenario-cases.js";
import type { CaseWriters, TemplateCase } from "../cases/from-template/template-case.js";
import { loadCase } from "../cases/load.js";
import { profileCases } from "../cases/profiles/cases.js";
import { caseToYaml } from "../cases/save.js";
import { loadTools } from "../cases/tool-list.js";
import { CLIENTS } from "../core/clients.js";
import { ignore } from "../core/options.js";
import type { Subject } from "../core/subject.js";
import type { Registry } from "../formats/registry.js";
import { hasHabits, type ProbeFailure } from "../oracle/probe.js";
import type { TemplateWriter } from "../oracle/writer.js";
import { writeWhole } from "../report/output-file.js";
import { digestOf } from "../util/digest.js";
import { ConformError } from "../util/errors.js";
import type { RunOptions } from "./run.js";
import { selector } from "./selector.js";
import type { Target } from "./target.js";
import { localWriter } from "./targets/local-writer.js";
import { namedEngines } from "./targets/named.js";
import type { OwnTemplate } from "./targets/own-template.js";

const TEMPLATE_FILE = "template.jinja";
const COMMENT =
  "The template wrote this output. The next run replaces this file, so copy it with the template to keep it.";

export interface TemplateRun {
  own: OwnTemplate;
  formats: Registry;
  targets: readonly Target[];
  /** Each template gets a folder in this one. */
  folder: string;
  /** Whether the bundled scenarios are wanted. */
  withScenarios: boolean;
}

/** A server's own rendering comes first: what it writes as history, it must read back. */
export async function findWriters(
  template: string,
  formats: Registry,
  targets: readonly Target[],
): Promise<{ writers: TemplateWriter[]; failures: ProbeFailure[] }> {
  const onServers = await Promise.all(targets.flatMap((target) => target.probeTemplate?.(template) ?? []));
  const local = localWriter(template, formats);
  const writers = [...onServers.filter((probed) => "habits" in probed), ...(local ? [local] : [])];
  return { writers, failures: onServers.filter((probed): probed is ProbeFailure => !("habits" in probed)) };
}

function explainSilence({ own, formats }: TemplateRun, onServers: ProbeFailure[]): string {
  const { probed } = formats.readTemplate(own.text);
  const local = hasHabits(probed) ? {} : probed;
  const [{ error } = local] = onServers;
  if (!error || !local.error)
    return "shows no call when an earlier turn has one, so it cannot write its model's output";
  if (onServers.length > 0) return `does not render on the server: ${error}`;
  return `does not render without a binary (${error}). Add --llama-server, whose Jinja engine takes more templates`;
}

function toSubject(written: TemplateCase, folder: string): Subject {
  const { id, title, tags } = written;
  if ("unwritten" in written) {
    const nothing = {
      api: "chat" as const,
      request: {},
      serverArgs: [],
      cutOff: false,
      live: false,
      expectedFindings: [],
    };
    return { ...nothing, id, title, tags, file: join(folder, TEMPLATE_FILE), unwritten: written.unwritten };
  }
  const file = join(folder, `${id.replace("/", "-")}.yaml`);
  writeWhole(file, caseToYaml(written.data, [COMMENT]));
  return loadCase(file);
}

async function writeGenerated(
  { generate: count, tools: file, seed = 1, warn = ignore }: RunOptions,
  writers: CaseWriters,
): Promise<TemplateCase[]> {
  if (count === undefined || file === undefined) return [];
  const tools = await loadTools(file, warn);
  if (tools.length === 0)
    throw new ConformError(`${file} holds no tools. One that has a type counts only if that is "function"`);
  if (count < tools.length)
    warn(`--generate ${count} reaches only the first ${count} of the ${tools.length} tools in ${file}`);
  const written: TemplateCase[] = [];
  for (const { id, tool } of listGeneratedCalls({ tools, count, seed }))
    written.push(await writeGeneratedCase(id, tool, writers));
  return written;
}

/** What the doctor checks of these agents beside their requests, so that a run does not pass where it fails. */
async function writeAgentCases(
  options: RunOptions,
  writers: CaseWriters,
): Promise<{ calls: TemplateCase[]; isMet(scenario: { id: string; tags: string[] }): boolean }> {
  const { client: names = [], serverArgs = [] } = options;
  const named = CLIENTS.filter((known) => names.some((name) => name.toLowerCase() === known));
  const clients = writers.writers.length > 0 ? named : [];
  const thinks = !namedEngines(options).some(({ traits }) => traits.parsingFacts(serverArgs, {}).thinkingOff);
  const calls: TemplateCase[] = [];
  for (const client of clients)
    for (const data of await writeAgentCalls(client, profileCases(client), writers, thinks))
      calls.push({ id: data.id, title: data.title ?? "", tags: data.tags ?? [], data });
  const sent = clients.flatMap(profileCases).map(asChat);
  return { calls, isMet: (scenario) => sent.some((request) => wouldMeet(scenario, request, thinks)) };
}

export async function writeTemplateCases(run: TemplateRun, options: RunOptions): Promise<Subject[]> {
  const { own, formats } = run;
  const { writers, failures } = await findWriters(own.text, formats, run.targets);
  const { format } = formats.readTemplate(own.text);
  const silence = writers.length === 0 ? explainSilence(run, failures) : undefined;
  // The bundled cases of the format that its text suggests can still run.
  if (silence && ((run.withScenarios && !format) || options.generate !== undefined))
    throw new ConformError(`the template of ${own.source} ${silence}`);

  const caseWriters = { writers, format, formats, templateFile: TEMPLATE_FILE };
  const agents = await writeAgentCases(options, caseWriters);
  const isSelected = selector(options.grep);
  const scenarios = listTemplateScenarios(format)
    .filter(([id, { tags }]) => run.withScenarios || agents.isMet({ id, tags }))
    .filter(([id, { title, tags }]) => isSelected({ id, title, tags }));
  const written: TemplateCase[] = [...agents.calls];
  for (const [id, scenario] of scenarios)
    written.push(
      silence
        ? { id, title: scenario.title, tags: scenario.tags, unwritten: `The template ${silence}.` }
        : await writeScenarioCase(id, scenario, caseWriters),
    );
  written.push(...(await writeGenerated(options, caseWriters)));

  const folder = join(run.folder, digestOf(own.text).slice(0, 8));
  writeWhole(join(folder, TEMPLATE_FILE), own.text);
  // An agent's request is long, and agents stream, so one stream beside the whole reply is enough.
  return written.map((each) => ({
    ...toSubject(each, folder),
    ...(agents.calls.includes(each) && { onlyUpTo: "streamed" }),
  }));
}
