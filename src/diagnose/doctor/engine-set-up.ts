// Reads what the user runs, where that is Ollama, vLLM or SGLang.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { ignore, labelled, serverKey } from "../../core/options.js";
import { usesFlag } from "../../engines/llama-cpp/server-command.js";
import { ollamaEngine } from "../../engines/ollama/engine.js";
import { findOwnModel, withHeader } from "../../engines/ollama/puppet/own-model.js";
import { sortEngineFlags } from "../../engines/parser-flags.js";
import { findServeCommand } from "../../engines/vllm/command.js";
import { VLLM_PASSED_FLAGS } from "../../engines/vllm/parsers.js";
import { loadFormats } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { isAddress } from "../../replay/targets/engine-target.js";
import { templatesFolder } from "../../replay/targets/options.js";
import { loadOwnTemplate } from "../../replay/targets/own-template.js";
import { TemplateLibrary } from "../../templates/library.js";
import { withPublishedFormat } from "../../templates/published-format.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import type { DoctorOptions } from "./options.js";
import type { Server } from "./set-up.js";
import { OTHER_ENGINE_KINDS } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";

export const OLLAMA_CONTEXT = "OLLAMA_CONTEXT_LENGTH";

const UNDERSTOOD_FLAGS = [...VLLM_PASSED_FLAGS, "--max-model-len", "--host", "--port", "--api-key"];

const SMALL_DEFAULT_CONTEXT = `Ollama's context was not checked, since neither ${OLLAMA_CONTEXT} nor the model's num_ctx is set here. Its default can be as small as 4096 tokens, and it then cuts an agent's prompt in silence. Start it with ${OLLAMA_CONTEXT}=65536.`;

export interface EngineCommand {
  server: Server;
  /** The words in front of the flags. */
  program: string[];
  args: string[];
}

/** Undefined unless the words after `--` start Ollama or vLLM. */
export function readEngineCommand({ command = [], model }: DoctorOptions): EngineCommand | undefined {
  const at = ollamaEngine.ownsCommand?.(command) ? command.length - 2 : findServeCommand(command);
  const location = command[at];
  if (location === undefined) return undefined;
  if (at > 0)
    throw new ConformError(`doctor runs ${location} itself, so leave out what stands in front of it`);
  const firstFlag = command.findIndex((word) => word.startsWith("-"));
  const program = command.slice(0, firstFlag < 0 ? undefined : firstFlag);
  const server: Server =
    findServeCommand(command) < 0
      ? { kind: "ollama", location, label: location, model }
      : { kind: "vllm", location, label: location };
  return { server, program, args: command.slice(program.length) };
}

export function listEngineServers(options: DoctorOptions): Server[] {
  return OTHER_ENGINE_KINDS.flatMap((kind) =>
    (options[kind] ?? []).map((option): Server => {
      const { label, value: location } = labelled(option);
      if (isAddress(location))
        throw new ConformError(`doctor needs the binary for --${kind}. For a live model, use --server URL`);
      return {
        kind,
        location,
        label: label ?? location,
        model: kind === "ollama" ? options.model : undefined,
      };
    }),
  );
}

const checksAgents = ({ paths = [], client = [] }: DoctorOptions): boolean =>
  paths.length === 0 || client.length > 0;

/** Ollama does not prompt with this template. It only shows how the model writes its calls. */
async function readOllamaModel(
  name: string,
  given: string | undefined,
  formats: Registry,
  options: DoctorOptions,
) {
  const { header, format, contextSize } = await withHeader(findOwnModel(name, formats), formats);
  const library = new TemplateLibrary(formats, { folder: templatesFolder(options) });
  const template =
    given ??
    (header?.template || (format && checksAgents(options) ? await library.templateOf(format) : undefined));
  return { template, model: header, fixedContext: contextSize };
}

/** `vllm serve` takes a model's folder or its Hugging Face id. */
function templateOfServed(model: string): Promise<string> {
  const config = join(model, "tokenizer_config.json");
  return templateFrom(existsSync(config) ? config : model, serverKey());
}

function refuseWithoutParser(args: string[]): void {
  if (!sortEngineFlags(args).tool || !usesFlag(args, "--enable-auto-tool-choice"))
    throw new ConformError(
      "vLLM refuses every request with tools unless it has --enable-auto-tool-choice and a --tool-call-parser. To have the parsers chosen for you, run conform doctor --vllm vllm --template MODEL",
    );
}

export async function readEngineSetUp(
  servers: UserSetUp["servers"],
  command: EngineCommand | undefined,
  options: DoctorOptions,
): Promise<UserSetUp> {
  const [server] = servers;
  const args = [...(command?.args ?? options.command ?? []), ...(options.serverArgs ?? [])];
  if (server.kind === "ollama" && args.length > 0) throw new ConformError("Ollama takes no flags after --");
  if (server.kind === "vllm" && command) refuseWithoutParser(args);

  const own = await loadOwnTemplate({ ...options, llamaServer: [], serverArgs: args });
  const served = own ? undefined : command?.program[2];
  const template = served === undefined ? own?.text : await templateOfServed(served);
  const known = await loadFormats(options.formats);
  const source = own?.source ?? served;
  const formats =
    template && source ? await withPublishedFormat(known, template, source, options.warn ?? ignore) : known;
  const stored =
    server.model === undefined ? undefined : await readOllamaModel(server.model, template, formats, options);

  const context = server.kind === "ollama" ? process.env[OLLAMA_CONTEXT] : undefined;
  const unchecked = sortEngineFlags(args, UNDERSTOOD_FLAGS).leftOut;
  const lacksContext = server.kind === "ollama" && checksAgents(options) && !context && !stored?.fixedContext;
  return {
    servers,
    program: command?.program,
    typedArgs: args,
    args,
    variables: [],
    serverVariables: context ? { [OLLAMA_CONTEXT]: context } : undefined,
    isWholeCommand: command !== undefined,
    template,
    model: own?.model,
    ...stored,
    formats,
    notes: [...describeUnchecked(unchecked), ...(lacksContext ? [SMALL_DEFAULT_CONTEXT] : [])],
  };
}

export const describeUnchecked = (flags: string[]): string[] =>
  flags.length > 0
    ? [`These flags were not checked, since they need the real model: ${flags.join(" ")}.`]
    : [];
