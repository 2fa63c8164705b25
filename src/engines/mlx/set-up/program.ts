// A Python that has mlx-lm, or its script mlx_lm.server.
import { ConformError } from "../../../util/errors.js";
import {
  type Abilities,
  type GivenSettings,
  Program,
  type ProgramSupport,
  withoutWrapper,
} from "../../program.js";
import type {
  Access,
  CommandPlan,
  ContextLimit,
  Settings,
  UserSettings,
  WrittenCommand,
} from "../../set-up.js";
import { DEFAULT_PORT, findServerWords, mlxFlags, sortFlags, startWords } from "../command.js";
import { RAISE_TOKEN_LIMIT } from "../traits.js";
import { findModelFolder, readNamedParser, readTrainedContext } from "./model-files.js";

const TEMPLATE_FLAG = "--chat-template";
const UNNAMED_MODEL = "MODEL";
const UNDERSTOOD_FLAGS = [TEMPLATE_FLAG, "--host", "--port", "--max-tokens", "--log-level"];
const IGNORES_TOOL_CHOICE = "mlx_lm.server ignores tool_choice, so no agent can force or forbid a call.";

/** Its flag takes a template's text. The file is `$0` here, and whatever follows the command still reaches the server. */
const WITH_TEMPLATE_FILE = ["sh", "-c", `exec "$@" ${TEMPLATE_FLAG} "$(cat "$0")"`];

class MlxProgram extends Program {
  override readonly abilities: Abilities = { templateFlag: TEMPLATE_FLAG };
  override readonly syntax = mlxFlags;
  override readonly howToNameModel = "--model after --, or --template";

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    const { modelFolder: model, leftOut } = sortFlags(given.args);
    const folder = model && findModelFolder(model);
    // It throws for a model that the puppet cannot stand for.
    if (folder) readNamedParser(folder);
    const own = {
      ...(await super.readSettings(given)),
      trainedContext: folder ? readTrainedContext(folder) : undefined,
      uncheckedFlags: leftOut.filter((flag) => !UNDERSTOOD_FLAGS.includes(flag)),
      notes: given.checksAgents
        ? [...(mlxFlags.has(given.args, "--max-tokens") ? [] : [RAISE_TOKEN_LIMIT]), IGNORES_TOOL_CHOICE]
        : [],
    };
    const text = mlxFlags.value(given.args, TEMPLATE_FLAG);
    if (text && !/\{[{%]/.test(text))
      throw new ConformError(
        `mlx_lm.server takes ${TEMPLATE_FLAG} for the template's own text, so every prompt is just "${text}". Write ${TEMPLATE_FLAG} "$(cat FILE)"`,
      );
    if (text) return { ...own, template: text };
    if (own.template !== undefined || model === undefined) return own;
    return { ...own, template: await given.templateFrom(model), templateSource: model };
  }

  /** It has no setting for a context, and reads a prompt of any length. */
  override async findContext(settings: Settings): Promise<ContextLimit> {
    return {
      size: this.findTrainedContext(settings),
      advice: "Use a model that was trained for a longer context.",
    };
  }

  override readAccess({ args }: Settings): Access {
    return {
      host: mlxFlags.value(args, "--host"),
      port: mlxFlags.value(args, "--port") ?? String(DEFAULT_PORT),
    };
  }

  writeCommand(
    { front, args }: Settings,
    { savedTemplate, givenTemplate = "" }: CommandPlan,
  ): WrittenCommand {
    const isFile = givenTemplate.toLowerCase().endsWith(".jinja");
    const file = savedTemplate ?? (isFile ? givenTemplate : undefined);
    const model = mlxFlags.value(args, "--model") ?? ((!isFile && givenTemplate) || UNNAMED_MODEL);
    const rest = mlxFlags.edit(args, file === undefined ? ["--model"] : ["--model", TEMPLATE_FLAG]);
    const words = [...(front ?? startWords(this.location)), "--model", model, ...rest];
    return {
      words: file === undefined ? words : [...WITH_TEMPLATE_FILE, file, ...words],
      caveats: model === UNNAMED_MODEL ? [`Put your model and your other flags in place of ${model}.`] : [],
    };
  }
}

export const mlxSupport: ProgramSupport = {
  splitCommand(words) {
    const at = findServerWords(words);
    const command = at && withoutWrapper(words, at.programAt);
    return command && { ...command, front: words.slice(0, at.flagsAt), args: words.slice(at.flagsAt) };
  },
  open: (named) => new MlxProgram(named),
};
