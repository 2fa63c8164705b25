// Turns the changes that helped into files and a command line.
import { stringify } from "yaml";
import type { Levels } from "../../assert/findings.js";
import type { Fix } from "../../core/diagnosis.js";
import { flags } from "../../core/options.js";
import type { WrittenCommand } from "../../engines/set-up.js";
import { listLosses } from "./faults.js";
import { saveInFolder } from "./fix-folder.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";
import { printCommand } from "./printed-command.js";
import type { Question } from "./question.js";
import type { TestedSetUp } from "./search.js";
import { isLive, type SetUp, servedTemplate } from "./set-up.js";

/** Adapters' changes that take something away from the request. */
const COSTLY_ADAPTERS = ["relax-schemas"];

export interface FixContext {
  options: DoctorOptions;
  levels: Levels;
  folder: string;
  masker: DiagnosisMasker;
}

const orAbsent = <T>(list: readonly T[]): T[] | undefined =>
  list.length > 0 ? [...new Set(list)] : undefined;

function saveTemplate({ changes, setUp }: TestedSetUp, folder: string): string | undefined {
  const names = changes.flatMap(({ template, preamble }) => template?.name ?? preamble?.name ?? []);
  return names.length === 0
    ? undefined
    : saveInFolder(folder, names.join("+"), ".jinja", servedTemplate(setUp) ?? "");
}

/** It takes the place of the user's own config file, so it carries their settings of rules too. */
function saveConfig(
  { adapters, relax, repair, format }: SetUp,
  { folder, levels }: FixContext,
): string | undefined {
  if (adapters.length === 0 && !repair) return undefined;
  const rules = levels.size > 0 ? Object.fromEntries(levels) : undefined;
  const config = {
    version: 1,
    adapt: orAbsent(adapters),
    relax: orAbsent(relax),
    repair: repair || undefined,
    format,
    rules,
  };
  return saveInFolder(
    folder,
    [...adapters, ...(repair ? ["repair"] : [])].join("+"),
    ".yaml",
    stringify(config),
  );
}

function writeServerCommand(
  { setUp, changes, tested }: TestedSetUp,
  files: { template?: string; config?: string },
  { options }: FixContext,
): WrittenCommand {
  const isOwnTemplateBack = changes.some(({ template }) => template && !template.name);
  return setUp.server.writeCommand(setUp, {
    savedTemplate: files.template,
    givenTemplate: isOwnTemplateBack ? undefined : options.template,
    givenModelFile: options.modelFile,
    parsedWith: tested.find(({ serverArgs }) => serverArgs?.length)?.serverArgs ?? [],
    isBehindProxy: files.config !== undefined,
    repairs: setUp.repair,
  });
}

/** The proxy takes the server's place, so that the agent's own settings can stay. */
function writeProxyCommand(
  { kind }: Question,
  setUp: SetUp,
  config: string,
  { options }: FixContext,
): string[] {
  const { server } = setUp;
  const { host, port } = server.readAccess(setUp);
  const takesPort = setUp.front !== undefined || kind === "agent";
  return [
    "conform",
    "record",
    ...flags({ config, formats: options.formats, host, port: takesPort ? port : undefined }),
    ...(setUp.repair && (server.running?.server.engine ?? server.engine).rawOutputRequest
      ? ["--ask-raw"]
      : []),
    ...(isLive(setUp) ? ["--upstream", server.location] : ["--"]),
  ];
}

function listCaveats(
  { base }: Question,
  { changes, tested, setUp }: TestedSetUp,
  hasProxy: boolean,
): string[] {
  const dropped = changes.flatMap(({ drop = [] }) => drop);
  const smallLoss = tested
    .flatMap(({ result }) => listLosses(result))
    .find(({ severity }) => severity === "warning");
  const adapted = tested.flatMap((ran) => ran.adapted);
  return [
    ...changes.flatMap(({ caveat }) => caveat ?? []),
    ...adapted
      .filter(({ adapter, code }) => COSTLY_ADAPTERS.includes(adapter) || code === "dropped-hosted")
      .map(({ message }) => message),
    ...(smallLoss ? [`Even so: ${smallLoss.message}`] : []),
    ...base.variables
      .filter(({ flag = "" }) => dropped.includes(flag))
      .map(({ name, file }) => (file ? `Take ${name} out of ${file} too.` : `Unset ${name} too.`)),
    ...(isLive(setUp) && hasProxy ? ["Point the agent at the address that this command prints."] : []),
    ...(setUp.server.engine === base.server.engine
      ? []
      : ["It needs the model in a form that this engine loads."]),
  ];
}

const listFlagNames = (setUp: SetUp): string[] =>
  setUp.server.syntax.list(setUp.server.listArgs(setUp)).flatMap(({ name }) => name || []);

export async function writeFix(question: Question, cure: TestedSetUp, context: FixContext): Promise<Fix> {
  const { changes, setUp } = cure;
  const template = saveTemplate(cure, context.folder);
  const config = saveConfig(setUp, context);
  const server = writeServerCommand(cure, { template, config }, context);
  const proxy = config === undefined ? [] : writeProxyCommand(question, setUp, config, context);
  // The user's own variables are printed too, since the command may be run in another shell.
  const environment = setUp.variables.filter(({ file }) => file === undefined);
  const command = await printCommand(environment, [...proxy, ...server.words], context.options.redact);
  const caveats = [
    ...listCaveats(question, cure, config !== undefined),
    ...server.caveats,
    ...command.caveats,
  ];
  const variables = changes.flatMap((change) => Object.entries(change.variables ?? {}));
  const added = changes.flatMap(({ add = [] }) => add);
  const kept = listFlagNames(setUp);
  return {
    server_args: added.length > 0 ? added : undefined,
    dropped_args: orAbsent(listFlagNames(question.base).filter((name) => !kept.includes(name))),
    variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    template,
    build: changes.findLast((change) => change.server)?.server?.label,
    adapters: orAbsent(setUp.adapters),
    repair: setUp.repair || undefined,
    config,
    verified_on: isLive(setUp) ? "live" : "puppet",
    steps: changes.map(({ step }) => step),
    caveats: [...new Set(caveats)],
    command: command.line,
  };
}
