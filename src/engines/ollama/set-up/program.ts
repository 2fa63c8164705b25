// An Ollama binary. It has no flags: variables and the model's Modelfile set it up.
import { templatesFolder } from "../../../replay/targets/options.js";
import { TemplateLibrary } from "../../../templates/library.js";
import { ConformError } from "../../../util/errors.js";
import { asObject, type JsonObject } from "../../../util/json.js";
import { type GivenSettings, Program, type ProgramSupport, withoutWrapper } from "../../program.js";
import type {
  Access,
  CommandPlan,
  ContextLimit,
  Settings,
  UserSettings,
  WrittenCommand,
} from "../../set-up.js";
import { isServeCommand } from "../command.js";
import { findOwnModel, withHeader } from "../puppet/own-model.js";

const CONTEXT = "OLLAMA_CONTEXT_LENGTH";
const DEFAULT_PORT = "11434";

const SMALL_DEFAULT_CONTEXT = `Ollama's context was not checked, since neither ${CONTEXT} nor the model's num_ctx is set here. Its default can be as small as 4096 tokens, and it then cuts an agent's prompt in silence. Start it with ${CONTEXT}=65536.`;
const BUILT_IN_PARSER =
  "Ollama was run with its built-in parser for the format. To check your own model's, add --model NAME.";
const STOP_FIRST = "Stop the Ollama that is running first, or put these settings into its service.";
const ONLY_CHAT_ROUTES =
  "A model without a built-in parser shows the raw output, which a repair needs, only on the chat routes.";

class OllamaProgram extends Program {
  override readonly howToNameModel =
    "--model NAME, as ollama list spells it. If its format is not known, add --template";

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    if (given.args.length > 0) throw new ConformError("Ollama takes no flags after --");
    const own = await super.readSettings(given);
    const stored = await this.#readModel(own.template, given);
    const context = process.env[CONTEXT];
    const lacksContext = given.checksAgents && !context && !stored?.fixedContext;
    return {
      ...own,
      ...stored,
      variables: context ? [{ name: CONTEXT, value: context }] : [],
      notes: lacksContext ? [SMALL_DEFAULT_CONTEXT] : [],
    };
  }

  /** Ollama does not prompt with this template. It only shows how the model writes its calls. */
  async #readModel(named: string | undefined, { formats, checksAgents, mayFetch }: GivenSettings) {
    if (this.options.model === undefined) return undefined;
    const { header, format, contextSize } = await withHeader(
      findOwnModel(this.options.model, formats),
      formats,
    );
    const library = new TemplateLibrary(formats, { folder: templatesFolder(this.options) });
    const findUsual = () => (format && checksAgents ? library.templateOf(format, mayFetch) : undefined);
    return {
      template: named ?? (header?.template || (await findUsual())),
      model: header,
      fixedContext: contextSize,
    };
  }

  override async findContext(
    { fixedContext, variables, recordedContext }: Settings,
    request: JsonObject,
  ): Promise<ContextLimit> {
    // A client of Ollama's own API can ask for a size, which wins over all settings.
    const asked = Number(asObject(request.options).num_ctx);
    if (asked) return { size: asked, advice: "Raise num_ctx in the client." };
    if (fixedContext) return { size: fixedContext, advice: "Raise num_ctx in the model's Modelfile." };
    return { size: Number(variables.find(({ name }) => name === CONTEXT)?.value) || recordedContext };
  }

  override async giveContext(size: number) {
    return { variables: { [CONTEXT]: String(size) } };
  }

  override readAccess(): Access {
    return { port: DEFAULT_PORT };
  }

  override listPresumptions(): string[] {
    return this.options.model === undefined ? [BUILT_IN_PARSER] : [];
  }

  writeCommand(_settings: Settings, { repairs }: CommandPlan): WrittenCommand {
    return { words: [this.location, "serve"], caveats: [STOP_FIRST, ...(repairs ? [ONLY_CHAT_ROUTES] : [])] };
  }
}

export const ollamaSupport: ProgramSupport = {
  splitCommand: (words) => (isServeCommand(words) ? withoutWrapper(words, words.length - 2) : undefined),
  open: (named) => new OllamaProgram(named),
};
