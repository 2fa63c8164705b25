// Turns the changes that helped into files and a command line.
import { existsSync } from "node:fs";
import { stringify } from "yaml";
import type { Levels } from "../../assert/findings.js";
import { maskFor } from "../../cases/redaction/command-secrets.js";
import type { Fix } from "../../core/diagnosis.js";
import { flags } from "../../core/options.js";
import {
  DEFAULT_PORT,
  editFlags,
  listFlags,
  readFlag,
  usesFlag,
} from "../../engines/llama-cpp/server-command.js";
import { shellQuoted, wordsOfCommand } from "../../util/text.js";
import { buildEngineCommand, listEngineCaveats, UNNAMED_MODEL } from "./engine-command.js";
import { listLosses } from "./faults.js";
import { saveInFolder } from "./fix-folder.js";
import type { DoctorOptions } from "./options.js";
import type { Question } from "./question.js";
import type { TestedSetUp } from "./search.js";
import { isLive, isOtherEngine, type SetUp, servedTemplate } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";

/** Adapters' changes that take something away from the request. */
const COSTLY_ADAPTERS = ["relax-schemas"];
const UNKNOWN_MODEL = "MODEL.gguf";
const DEFAULT_PORTS: Record<string, string> = { llamaServer: DEFAULT_PORT, ollama: "11434", vllm: "8000" };

export interface FixContext {
  user: UserSetUp;
  options: DoctorOptions;
  levels: Levels;
  folder: string;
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
function saveConfig({ adapters, relax, repair }: SetUp, { folder, levels }: FixContext): string | undefined {
  if (adapters.length === 0 && !repair) return undefined;
  const rules = levels.size > 0 ? Object.fromEntries(levels) : undefined;
  const config = {
    version: 1,
    adapt: orAbsent(adapters),
    relax: orAbsent(relax),
    repair: repair || undefined,
    rules,
  };
  return saveInFolder(
    folder,
    [...adapters, ...(repair ? ["repair"] : [])].join("+"),
    ".yaml",
    stringify(config),
  );
}

/** The flags that name the model and its template, where the user gave those to the doctor and not to the server. */
function listModelArgs({ user, options: { modelFile, template } }: FixContext): string[] {
  const namesModel = ["--model", "--hf-repo", "--model-url", "--docker-repo"].some((flag) =>
    usesFlag(user.args, flag),
  );
  const isGguf = template?.toLowerCase().endsWith(".gguf");
  return [
    ...(namesModel ? [] : ["-m", modelFile ?? (isGguf ? template : undefined) ?? UNKNOWN_MODEL]),
    ...(template?.toLowerCase().endsWith(".jinja") ? ["--chat-template-file", template] : []),
  ];
}

function buildServerCommand(
  { base }: Question,
  attempt: TestedSetUp,
  template: string | undefined,
  context: FixContext,
): string[] {
  const { setUp, changes } = attempt;
  const { user } = context;
  if (isOtherEngine(setUp.server)) return buildEngineCommand(attempt, template, context);
  const { location, build } = setUp.server;
  const isSwitch = isOtherEngine(base.server);
  const isWhole = user.isWholeCommand && !isSwitch;
  const own = isSwitch ? [] : isWhole ? user.typedArgs : base.args;
  // Without the user's whole command, the puppet ran with --jinja.
  const jinja = !isWhole && build?.needsJinjaFlag && !usesFlag(own, "--jinja") ? ["--jinja"] : [];
  const given = [...listModelArgs(context), ...own, ...jinja];
  const changed = changes.reduce((args, { drop = [], add = [] }) => editFlags(args, drop, add), given);
  const args =
    template === undefined
      ? changed
      : editFlags(changed, ["--chat-template"], ["--chat-template-file", template]);
  return [...(existsSync(location) ? [location] : wordsOfCommand(location)), ...args];
}

/** The proxy takes the server's place, so that the agent's own settings can stay. */
function buildProxyCommand(
  { kind }: Question,
  { args, server, repair }: SetUp,
  config: string,
  { user, options }: FixContext,
): string[] {
  const takesPort = server.kind !== "server" && (user.isWholeCommand || kind === "agent");
  const port = takesPort ? (readFlag(args, "--port") ?? DEFAULT_PORTS[server.kind]) : undefined;
  const upstream = server.kind === "server" ? server.location : undefined;
  return [
    "conform",
    "record",
    ...flags({ config, formats: options.formats, host: readFlag(args, "--host"), port, upstream }),
    ...(repair && isOtherEngine(server) ? ["--ask-raw"] : []),
  ];
}

function listCaveats(
  { changes, tested, setUp }: TestedSetUp,
  command: string[],
  { user }: FixContext,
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
    ...user.variables.filter(({ flag }) => dropped.includes(flag)).map(({ name }) => `Unset ${name} too.`),
    ...[UNKNOWN_MODEL, UNNAMED_MODEL]
      .filter((model) => command.includes(model))
      .map((model) => `Put your model and your other flags in place of ${model}.`),
    ...(isLive(setUp) && command[0] === "conform"
      ? ["Point the agent at the address that this command prints."]
      : []),
  ];
}

export async function writeFix(question: Question, attempt: TestedSetUp, context: FixContext): Promise<Fix> {
  const { changes, setUp } = attempt;
  const template = saveTemplate(attempt, context.folder);
  const config = saveConfig(setUp, context);
  const server = isLive(setUp) ? [] : buildServerCommand(question, attempt, template, context);
  const proxy = config === undefined ? [] : buildProxyCommand(question, setUp, config, context);
  const words = [...proxy, ...(proxy.length > 0 && server.length > 0 ? ["--"] : []), ...server];
  const variables = changes.reduce((all, change) => Object.assign(all, change.variables), {});
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const plain = [...settings, ...words.map(shellQuoted)].join(" ");
  const command = (await maskFor(plain))?.(plain) ?? plain;
  const caveats = [
    ...listCaveats(attempt, words, context),
    ...listEngineCaveats(attempt, context),
    ...(command === plain ? [] : ["Put your key back in place of ***."]),
  ];
  const added = changes.flatMap(({ add = [] }) => add);
  const kept = listFlags(setUp.args).map(({ name }) => name);
  return {
    server_args: added.length > 0 ? editFlags([], [], added) : undefined,
    dropped_args: orAbsent(
      listFlags(question.base.args).flatMap(({ name }) => (kept.includes(name) ? [] : name)),
    ),
    variables: settings.length > 0 ? variables : undefined,
    template,
    build: changes.findLast((change) => change.server)?.server?.label,
    adapters: orAbsent(setUp.adapters),
    repair: setUp.repair || undefined,
    config,
    verified_on: isLive(setUp) ? "live" : "puppet",
    steps: changes.map(({ step }) => step),
    caveats: [...new Set(caveats)],
    command,
  };
}
