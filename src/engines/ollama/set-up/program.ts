// An Ollama binary. It has no flags: variables and the model's Modelfile set it up.
import { templatesFolder } from "../../../replay/targets/options.js";
import { TemplateLibrary } from "../../../templates/library.js";
import { ConformError } from "../../../util/errors.js";
import { asObject, type JsonObject } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import { splitVariables } from "../../command-variables.js";
import { type GivenSettings, Program, type ProgramSupport, withoutWrapper } from "../../program.js";
import type {
  Access,
  CommandPlan,
  ContextLimit,
  Settings,
  SettingsChange,
  SetUpNeed,
  UserSettings,
  WrittenCommand,
} from "../../set-up.js";
import { isServeCommand } from "../command.js";
import { listToolSettings } from "../places/tool-settings.js";
import { findOwnModel, withHeader } from "../puppet/own-model.js";
import { readListeningAddress } from "./address.js";
import { askForContext, Tokenizer } from "./blank-host.js";

const CONTEXT = "OLLAMA_CONTEXT_LENGTH";
const ADDRESS = "OLLAMA_HOST";
const VARIABLE_PREFIX = "OLLAMA_";
/** These decide how much memory of GPUs Ollama finds, and with that its default context. */
const GPU_VARIABLE = /_VISIBLE_DEVICES$|^HSA_|^OLLAMA_(?:GPU_OVERHEAD|VULKAN|LLM_LIBRARY)$/;
/** Stands in where the model's own limit is not known. */
const NO_LIMIT = 2 ** 18;

const UNKNOWN_DEFAULT = "Ollama's default can be as small as 4,096, and it cuts a longer prompt in silence";
const UNKNOWN_MODEL = "the model may set a smaller num_ctx, or have been trained for less";
const BUILT_IN_PARSER =
  "Ollama was run with its built-in parser for the format. To check your own model's, add --model NAME.";
const STOP_FIRST = "Stop the Ollama that is running first, or put these settings into its service.";
const ONLY_CHAT_ROUTES =
  "A model without a built-in parser shows the raw output, which a repair needs, only on the chat routes.";

const findValue = ({ variables }: Settings, wanted: string): string | undefined =>
  variables.find(({ name }) => name === wanted)?.value;

class OllamaProgram extends Program {
  override readonly howToNameModel =
    "--model NAME, as ollama list spells it. If its format is not known, add --template";
  readonly #sizes = new Map<string, Promise<number | undefined>>();
  #format: string | undefined;
  readonly #tokenizer = new Tokenizer(this.location);

  /** The app sets the context itself, and the variables of another user's process cannot be read. */
  get #hasHiddenSettings(): boolean {
    const { running } = this;
    return running !== undefined && (running.place?.kind === "app" || !running.process?.variables);
  }

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    if (given.args.length > 0) throw new ConformError("Ollama takes no flags after --");
    const own = await super.readSettings(given);
    const stored = await this.#readModel(own.template, given);
    const { assigned } = splitVariables(given.front ?? [], VARIABLE_PREFIX);
    const { [CONTEXT]: context, [ADDRESS]: address } = this.variables;
    const set = { [CONTEXT]: this.#hasHiddenSettings ? undefined : context, [ADDRESS]: address, ...assigned };
    return {
      ...own,
      ...stored,
      variables: Object.entries(set).flatMap(([name, value]) => (value ? { name, value } : [])),
    };
  }

  /** Ollama does not prompt with this template. It only shows how the model writes its calls. */
  async #readModel(named: string | undefined, { formats, checksAgents, mayFetch }: GivenSettings) {
    if (this.options.model === undefined) return undefined;
    const { header, format, contextSize } = await withHeader(
      findOwnModel(this.options.model, formats, this.running?.model.modelFile),
      formats,
    );
    this.#format = format?.id;
    const library = new TemplateLibrary(formats, { folder: templatesFolder(this.options) });
    const findUsual = () => (format && checksAgents ? library.templateOf(format, mayFetch) : undefined);
    return {
      template: named ?? (header?.template || (await findUsual())),
      model: header,
      fixedContext: contextSize,
    };
  }

  override async findContext(
    settings: Settings,
    request: JsonObject,
    runningSize?: number,
  ): Promise<ContextLimit> {
    const trained = this.findTrainedContext(settings);
    const capped = (size: number): number => Math.min(size, trained ?? size);
    // A client of Ollama's own API can ask for a size, which wins over all settings.
    const asked = Number(asObject(request.options).num_ctx);
    if (asked) return { size: capped(asked), advice: "Raise num_ctx in the client." };
    const { recordedContext, front } = settings;
    const fixedContext = Number(settings.modelSettings?.num_ctx) || settings.fixedContext;
    if (fixedContext) return { size: capped(fixedContext) };
    if (runningSize !== undefined) return { size: runningSize };
    const given = findValue(settings, CONTEXT);
    if (given === undefined && recordedContext !== undefined) return { size: recordedContext };
    if (given === undefined && (!front || this.#hasHiddenSettings))
      return { size: trained, doubt: { reason: UNKNOWN_DEFAULT } };
    const size = await this.#askForContext(given, trained);
    return trained === undefined ? { size, doubt: { reason: UNKNOWN_MODEL } } : { size };
  }

  #askForContext(given: string | undefined, trained = NO_LIMIT): Promise<number | undefined> {
    const gpus = Object.entries(this.variables).filter(([name]) => GPU_VARIABLE.test(name));
    const variables = { ...Object.fromEntries(gpus), [CONTEXT]: given };
    const key = `${given} ${trained}`;
    return remember(this.#sizes, key, () => askForContext(this.location, trained, variables));
  }

  /** A model's own size wins over the server's, and needs no restart. */
  override async giveContext(size: number, { fixedContext, modelSettings }: Settings) {
    const isUnplaced = this.running !== undefined && this.running.place === undefined;
    const isForModel = fixedContext !== undefined || modelSettings !== undefined || isUnplaced;
    return isForModel ? { modelSettings: { num_ctx: size } } : { variables: { [CONTEXT]: String(size) } };
  }

  override meet(need: SetUpNeed, { model, modelSettings }: Settings): SettingsChange[] {
    if (need !== "enable-tools" || !model?.template || modelSettings?.template || modelSettings?.renderer)
      return [];
    return listToolSettings(model, this.#format, `${this.options.model} ${model.source}`);
  }

  override async countTokens(text: string, { model }: Settings): Promise<number | undefined> {
    return model?.tokenizer && this.#tokenizer.count(text, model.tokenizer);
  }

  override close(): Promise<void> {
    return this.#tokenizer.close();
  }

  override readAccess(settings: Settings): Access {
    const address = findValue(settings, ADDRESS);
    return readListeningAddress(address ?? this.running?.server.url.origin ?? "");
  }

  override listPresumptions(): string[] {
    return this.options.model === undefined ? [BUILT_IN_PARSER] : [];
  }

  writeCommand(_settings: Settings, { repairs }: CommandPlan): WrittenCommand {
    const isStartedByHand = !this.running || this.running.place?.kind === "process";
    return {
      words: [this.location, "serve"],
      caveats: [...(isStartedByHand ? [STOP_FIRST] : []), ...(repairs ? [ONLY_CHAT_ROUTES] : [])],
    };
  }
}

export const ollamaSupport: ProgramSupport = {
  splitCommand(words) {
    const { rest } = splitVariables(words, VARIABLE_PREFIX);
    const command = isServeCommand(words) ? withoutWrapper(rest, rest.length - 2) : undefined;
    return command && { ...command, front: [...words] };
  },
  open: (named) => new OllamaProgram(named),
};
