// Reads what the user runs from the doctor's options: the servers, the flags, the model's header and the template.
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { ignore, labelled, serverKey } from "../../core/options.js";
import { Binary } from "../../engines/llama-cpp/puppet/binary.js";
import { readBuildFacts } from "../../engines/llama-cpp/server/build-facts.js";
import {
  type FlagVariable,
  flagVariables,
  parsingArgsIn,
} from "../../engines/llama-cpp/server/environment.js";
import {
  listUncheckedFlags,
  readFlag,
  splitCommand,
  usesFlag,
} from "../../engines/llama-cpp/server-command.js";
import { loadFormats } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { readTemplateFile } from "../../templates/files.js";
import { readHubModelHeader } from "../../templates/hub-model.js";
import { type ModelHeader, readModelHeader } from "../../templates/model-file.js";
import { withPublishedFormat } from "../../templates/published-format.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import { displayUrl, serverUrl } from "../../util/http.js";
import { shellQuoted } from "../../util/text.js";
import { describeUnchecked, listEngineServers, readEngineCommand, readEngineSetUp } from "./engine-set-up.js";
import type { DoctorOptions } from "./options.js";
import { isOtherEngine, type Server } from "./set-up.js";

const VARIABLES_WITH_VALUES = [
  ...["--model", "--hf-repo", "--hf-file", "--chat-template", "--chat-template-file"],
  ...["--ctx-size", "--parallel", "--port", "--host"],
];

const UNREADABLE_MODELS = {
  "--model-url": "a model at a URL",
  "--docker-repo": "a model on Docker Hub",
  "--models-dir": "a router's models",
  "--models-preset": "a router's models",
};

export interface UserSetUp {
  /** The first is the one in use. */
  servers: [Server, ...Server[]];
  /** For Ollama and vLLM: the words of the command in front of its flags. */
  program?: string[];
  /** The server's flags, as they were typed. */
  typedArgs: string[];
  /** The same, after those that come from the environment. */
  args: string[];
  variables: FlagVariable[];
  /** Those of Ollama that are taken into account. */
  serverVariables?: Record<string, string>;
  /** A context size that the model sets, which no setting of the server changes. */
  fixedContext?: number;
  /** The whole command line was given, so a flag that it lacks is not in use. */
  isWholeCommand: boolean;
  template?: string;
  model?: ModelHeader;
  formats: Registry;
  notes: string[];
}

async function toBinaryServer(option: string, isLabelled = true): Promise<Server> {
  const { label, value: location } = isLabelled ? labelled(option) : { label: undefined, value: option };
  const mask = (await maskFor(location)) ?? String;
  const build = await readBuildFacts(new Binary(location, 0)).catch((error) => {
    throw error instanceof ConformError ? new ConformError(mask(error.message)) : error;
  });
  return { kind: "llamaServer", location, label: label ?? mask(location), build };
}

function toLiveServer(option: string): Server {
  const { label, value: location } = labelled(option);
  return { kind: "server", location, label: label ?? displayUrl(serverUrl(location)) };
}

async function listServers(
  program: string[],
  options: DoctorOptions,
  started?: Server,
): Promise<UserSetUp["servers"]> {
  const { llamaServer = [], server = [] } = options;
  const own = program.length > 1 ? [program.map(shellQuoted).join(" ")] : program;
  const builds = await Promise.all([
    ...own.map((location) => toBinaryServer(location, false)),
    ...llamaServer.map((option) => toBinaryServer(option)),
  ]);
  const binaries = [...(started ? [started] : []), ...builds, ...listEngineServers(options)];
  if (server.length > 0 && binaries.length > 0)
    throw new ConformError(
      "give either --server, or binaries to try. A live model and the puppet cannot be compared",
    );
  const [first, ...others] = [...binaries, ...server.map(toLiveServer)];
  if (!first)
    throw new ConformError(
      "doctor needs your server: its command line after --, or --llama-server BIN, --ollama BIN, --vllm BIN or --server URL",
    );
  return [first, ...others];
}

async function readModel(args: string[], { modelFile }: DoctorOptions): Promise<ModelHeader | undefined> {
  if (modelFile !== undefined) return readModelHeader(modelFile);
  const name = readFlag(args, "--hf-repo");
  if (name !== undefined)
    return readHubModelHeader({
      name,
      file: readFlag(args, "--hf-file"),
      token: readFlag(args, "--hf-token"),
    });
  const file = readFlag(args, "--model");
  return file === undefined || usesFlag(args, "--model-url") ? undefined : readModelHeader(file);
}

async function readTemplate(
  args: string[],
  options: DoctorOptions,
  model?: ModelHeader,
): Promise<string | undefined> {
  const file = readFlag(args, "--chat-template-file");
  if (file !== undefined) return readTemplateFile(file);
  const inline = readFlag(args, "--chat-template");
  if (inline !== undefined && isJinja(inline)) return inline;
  if (options.template !== undefined) return templateFrom(options.template, serverKey());
  if (model && !model.template)
    throw new ConformError(
      "the model's header holds no chat template. Give the server one with --chat-template-file",
    );
  const unreadable = Object.entries(UNREADABLE_MODELS).find(([flag]) => usesFlag(args, flag));
  if (!model && unreadable)
    throw new ConformError(
      `doctor cannot read ${unreadable[1]} (${unreadable[0]}). Name one GGUF file with --model-file, or its template with --template`,
    );
  return model?.template;
}

/** `--chat-template` takes a template's text, or the name of one that is built in. */
export const isJinja = (value: string): boolean => /\{[{%]/.test(value);

const argsOfVariables = (variables: FlagVariable[]): string[] => [
  ...parsingArgsIn(variables),
  ...variables.flatMap(({ flag, value }) => (VARIABLES_WITH_VALUES.includes(flag) ? [flag, value] : [])),
];

export async function readUserSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command = [], serverArgs = [], warn = ignore } = options;
  const engineCommand = readEngineCommand(options);
  const { program, args: commandArgs } = splitCommand(engineCommand ? [] : command);
  const typedArgs = [...commandArgs, ...serverArgs];
  const servers = await listServers(program, options, engineCommand?.server);
  if (isOtherEngine(servers[0])) return readEngineSetUp(servers, engineCommand, options);
  const isOwnTemplateGiven = options.template !== undefined || options.modelFile !== undefined;
  if (servers[0].kind === "server" && (typedArgs.length > 0 || isOwnTemplateGiven))
    throw new ConformError(
      "a live server has its own template and flags. To have others tried, give its command line after --",
    );

  const variables = program.length > 0 ? await flagVariables(command) : [];
  const args = [...argsOfVariables(variables), ...typedArgs];
  const model = await readModel(args, options);
  const template = await readTemplate(args, options, model);
  const source = readFlag(args, "--chat-template-file") ?? options.template ?? readFlag(args, "--model");
  const known = await loadFormats(options.formats);
  const formats = template && source ? await withPublishedFormat(known, template, source, warn) : known;
  const notes = describeUnchecked(listUncheckedFlags(typedArgs));
  return {
    servers,
    typedArgs,
    args,
    variables,
    isWholeCommand: program.length > 0,
    template,
    model,
    formats,
    notes,
  };
}
