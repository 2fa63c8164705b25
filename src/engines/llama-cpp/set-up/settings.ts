// Reads how a user's llama-server is set up: its flags and variables, its model's header and its template.

import { serverKey } from "../../../core/options.js";
import type { TargetOptions } from "../../../replay/targets/options.js";
import { isServerAddress, readTemplateFile } from "../../../templates/files.js";
import { readHubModelHeader } from "../../../templates/hub-model.js";
import { type ModelHeader, readModelHeader } from "../../../templates/model-file.js";
import { ConformError } from "../../../util/errors.js";
import { keyHeaders, serverUrl } from "../../../util/http.js";
import { asObject } from "../../../util/json.js";
import { splitVariables } from "../../command-variables.js";
import { asSize, listModels } from "../../model-list.js";
import type { GivenSettings } from "../../program.js";
import type { Settings, UserSettings } from "../../set-up.js";
import { isParsingFlag, llamaFlags } from "../flags.js";
import type { Binary } from "../puppet/binary.js";
import { LlamaClient } from "../server/client.js";
import {
  flagVariables,
  parsingArgsIn,
  VARIABLE_PREFIX,
  withoutServerVariables,
} from "../server/environment.js";
import { readConfigFiles } from "./config-file.js";
import { readContextSize } from "./context.js";

/** Besides the parsing flags, these are taken into account. Any other flag needs the real model. */
const UNDERSTOOD_VALUES = [
  ...["--model", "--hf-repo", "--hf-file", "--hf-token", "--chat-template", "--chat-template-file"],
  ...["--ctx-size", "--parallel", "--alias", "--host", "--port", "--api-prefix"],
  ...["--api-key", "--api-key-file", "--ssl-cert-file", "--ssl-key-file"],
];
const UNDERSTOOD = [
  ...UNDERSTOOD_VALUES,
  "--kv-unified",
  "--no-kv-unified",
  "-no-kvu",
  "--fit",
  "-fit",
  "--fit-ctx",
  "-fitc",
];

const UNREADABLE_MODELS = {
  "--model-url": "a model at a URL",
  "--docker-repo": "a model on Docker Hub",
  "--models-dir": "a router's models",
  "--models-preset": "a router's models",
};

/** `--chat-template` takes a template's text, or the name of one that is built in. */
export const isJinja = (value: string): boolean => /\{[{%]/.test(value);

/** The flags come last, since they win over the variables. */
export function withVariables({ args, variables }: Pick<Settings, "args" | "variables">): string[] {
  const flagged = variables.flatMap(({ flag, ...variable }) => (flag ? { flag, ...variable } : []));
  const understood = flagged.flatMap(({ flag, value }) =>
    UNDERSTOOD_VALUES.includes(flag) ? [flag, value] : [],
  );
  return [...parsingArgsIn(flagged), ...understood, ...args];
}

const listUncheckedFlags = (args: readonly string[]): string[] =>
  llamaFlags
    .list(args)
    .filter(({ name }) => !UNDERSTOOD.includes(name) && !isParsingFlag(name))
    .flatMap(({ words }) => words.slice(0, 1));

async function readModel(args: string[], { modelFile }: TargetOptions): Promise<ModelHeader | undefined> {
  if (modelFile !== undefined) return readModelHeader(modelFile);
  const name = llamaFlags.value(args, "--hf-repo");
  if (name !== undefined)
    return readHubModelHeader({
      name,
      file: llamaFlags.value(args, "--hf-file"),
      token: llamaFlags.value(args, "--hf-token"),
    });
  const file = llamaFlags.value(args, "--model");
  return file === undefined || llamaFlags.has(args, "--model-url") ? undefined : readModelHeader(file);
}

async function readTemplate(
  args: string[],
  readGiven: () => Promise<string> | undefined,
  model?: ModelHeader,
): Promise<string | undefined> {
  const file = llamaFlags.value(args, "--chat-template-file");
  if (file !== undefined) return readTemplateFile(file);
  const inline = llamaFlags.value(args, "--chat-template");
  if (inline !== undefined && isJinja(inline)) return inline;
  const given = readGiven();
  if (given) return given;
  if (model && !model.template)
    throw new ConformError(
      "the model's header holds no chat template. Give the server one with --chat-template-file",
    );
  const unreadable = Object.entries(UNREADABLE_MODELS).find(([flag]) => llamaFlags.has(args, flag));
  if (!model && unreadable)
    throw new ConformError(
      `doctor cannot read ${unreadable[1]} (${unreadable[0]}). Name one GGUF file with --model-file, or its template with --template`,
    );
  return model?.template;
}

/** A server whose template is used is taken for the user's own, so its context counts too. */
async function findContextAt(
  source: string | undefined,
): Promise<Pick<Settings, "recordedContext" | "trainedContext">> {
  if (source === undefined || !isServerAddress(source)) return {};
  const client = new LlamaClient(serverUrl(source), { headers: keyHeaders(serverKey()) });
  const [model] = await listModels(client);
  return {
    recordedContext: await readContextSize(client),
    trainedContext: asSize(asObject(model?.meta).n_ctx_train),
  };
}

/** The rest of a running server's environment is not handed to the programs that we start. */
const ownVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith(VARIABLE_PREFIX)));

export async function readSettings(
  { front, args: typed, templateFrom }: GivenSettings,
  { options, binary }: { options: TargetOptions; binary: Binary },
  env: NodeJS.ProcessEnv,
): Promise<UserSettings> {
  const { assigned, rest } = splitVariables(front ?? [], VARIABLE_PREFIX);
  const variables = [
    ...(await readConfigFiles(binary, env)),
    ...(front
      ? await flagVariables(rest, { ...withoutServerVariables(), ...ownVariables(env), ...assigned })
      : []),
  ];
  const args = withVariables({ args: typed, variables });
  const model = await readModel(args, options);
  const readGiven = () => (options.template === undefined ? undefined : templateFrom(options.template));
  return {
    front,
    args: typed,
    variables,
    model,
    template: await readTemplate(args, readGiven, model),
    templateSource:
      llamaFlags.value(args, "--chat-template-file") ?? options.template ?? llamaFlags.value(args, "--model"),
    ...(await findContextAt(options.template)),
    isFromHub: llamaFlags.has(args, "--hf-repo"),
    uncheckedFlags: listUncheckedFlags(typed),
  };
}
