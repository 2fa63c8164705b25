// Turns the changes that helped into files and a command line.
import { stringify } from "yaml";
import type { Levels } from "../../assert/findings.js";
import type { Fix } from "../../core/diagnosis.js";
import { flags } from "../../core/options.js";
import type { WrittenCommand } from "../../engines/set-up.js";
import { userShell } from "../../util/shells/user-shell.js";
import { joinCommands } from "../../util/shells/write.js";
import { describeSmallLosses } from "./finding-details.js";
import { saveInFolder } from "./fix-folder.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";
import { withAbsolutePaths } from "./places/absolute-paths.js";
import { writeCheckCommand } from "./places/check-command.js";
import { openFixFiles } from "./places/fix-files.js";
import { placeCure } from "./places/place-cure.js";
import { printCommand, printSteps } from "./printed-command.js";
import type { Question } from "./question.js";
import type { TestedSetUp } from "./search.js";
import { isLive, type SetUp, servedTemplate } from "./set-up.js";

/** Adapters' changes that take something away from the request. */
const COSTLY_ADAPTERS = ["relax-schemas"];

const STEPS_UNTRIED = "The change was tried, but these steps were not run: nothing of yours was changed.";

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

/** Without any address. */
function writeProxySettings(
  { server, repair }: SetUp,
  config: string,
  formats: string[] | undefined,
): string[] {
  const asksRaw = repair && (server.running?.server.engine ?? server.engine).rawOutputRequest;
  return ["conform", "proxy", ...flags({ config, formats }), ...(asksRaw ? ["--ask-raw"] : [])];
}

/** The proxy takes the server's place, so that the agent's own settings can stay. */
function writeProxyAddress({ kind }: Question, setUp: SetUp): string[] {
  const { host, port } = setUp.server.readAccess(setUp);
  const takesPort = setUp.front !== undefined || kind === "agent";
  return [...flags({ host, port: takesPort ? port : undefined }), "--"];
}

function listCaveats({ base }: Question, { changes, tested, setUp }: TestedSetUp): string[] {
  const dropped = changes.flatMap(({ drop = [] }) => drop);
  const [smallLoss] = tested.flatMap(({ result }) => describeSmallLosses(result));
  const adapted = tested.flatMap((ran) => ran.adapted);
  return [
    ...changes.flatMap(({ caveat }) => caveat ?? []),
    ...adapted
      .filter(({ adapter, code }) => COSTLY_ADAPTERS.includes(adapter) || code === "dropped-hosted")
      .map(({ message }) => message),
    ...(smallLoss ? [`Even so: ${smallLoss}`] : []),
    ...base.variables
      .filter(({ flag = "" }) => dropped.includes(flag))
      .map(({ name, file }) => (file ? `Take ${name} out of ${file} too.` : `Unset ${name} too.`)),
    ...(setUp.server.engine === base.server.engine
      ? []
      : ["It needs the model in a form that this engine loads."]),
  ];
}

const listFlagNames = (setUp: SetUp): string[] =>
  setUp.server.syntax.list(setUp.server.listArgs(setUp)).flatMap(({ name }) => name || []);

const listAgents = ({ tested }: TestedSetUp): string[] => [
  ...new Set(tested.flatMap(({ test }) => test.data.client ?? [])),
];

/** The cure as a shell would get it, and then for the place where the server is set up. */
async function writeHowTo(
  question: Question,
  cure: TestedSetUp,
  saved: { template?: string; config?: string },
  context: FixContext,
): Promise<Pick<Fix, "command" | "instructions" | "check_command" | "caveats">> {
  const { options, folder, masker } = context;
  const { setUp } = cure;
  const written = writeServerCommand(cure, saved, context);
  const server = withAbsolutePaths(written.words);
  const formats = options.formats && withAbsolutePaths(options.formats).words;
  const proxy = saved.config === undefined ? undefined : writeProxySettings(setUp, saved.config, formats);
  const proxyInFront = proxy ? [...proxy, ...writeProxyAddress(question, setUp)] : [];
  const files = [saved.template, saved.config].filter((file) => file !== undefined);
  const agents = listAgents(cure);
  const words = { server: server.words, proxy, files, agents };
  const { steps, needsCommand, newUrl } = await placeCure(
    question.base,
    cure,
    words,
    openFixFiles(folder, masker),
  );
  const check_command =
    question.kind === "agent" ? writeCheckCommand(setUp, question.base, agents, options, newUrl) : undefined;

  // The user's own variables are printed too, since the command may be run in another shell.
  const variables = setUp.variables.filter(({ file }) => file === undefined);
  const start = { variables, words: [...proxyInFront, ...server.words] };
  const startCaveats = [
    ...(needsCommand || proxy ? written.caveats : []),
    ...(needsCommand ? server.caveats : []),
  ];
  if (steps.length === 0 && needsCommand) {
    const { line, caveats } = await printCommand(variables, start.words, options.redact);
    return { command: line, check_command, caveats: [...startCaveats, ...caveats] };
  }
  const all = needsCommand ? [...steps, { text: "Then start the server anew.", commands: [start] }] : steps;
  const instructions = await printSteps(all, masker);
  const command = joinCommands(
    userShell(),
    instructions.flatMap(({ commands = [] }) => commands),
  );
  return { command, instructions, check_command, caveats: [...startCaveats, STEPS_UNTRIED] };
}

export async function writeFix(question: Question, cure: TestedSetUp, context: FixContext): Promise<Fix> {
  const { changes, setUp } = cure;
  const template = saveTemplate(cure, context.folder);
  const config = saveConfig(setUp, context);
  const howTo = await writeHowTo(question, cure, { template, config }, context);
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
    ...howTo,
    caveats: [...new Set([...listCaveats(question, cure), ...howTo.caveats])],
  };
}
