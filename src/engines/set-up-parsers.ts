// What vLLM and SGLang have in common: they have to be told which parsers to use, and spell that alike.
import { readTemplateFile } from "../templates/files.js";
import { isModelId } from "../templates/hub.js";
import { sortEngineFlags } from "./parser-flags.js";
import { type GivenSettings, Program } from "./program.js";
import type {
  CommandPlan,
  Settings,
  SettingsChange,
  SetUpNeed,
  UserSettings,
  WrittenCommand,
} from "./set-up.js";

const PARSER_FLAGS = ["--tool-call-parser", "--reasoning-parser"];
const UNNAMED_MODEL = "MODEL";

export abstract class NamedParsersProgram extends Program {
  /** Besides those that name the parsers and the template. */
  protected readonly understoodFlags: readonly string[] = ["--host", "--port", "--api-key"];

  /** The words that start it on this model, in front of the user's flags. */
  protected abstract startWords(model: string): string[];

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    const { templateFile, leftOut } = sortEngineFlags(given.args, this.understoodFlags);
    const own = { ...(await super.readSettings(given)), uncheckedFlags: leftOut };
    if (templateFile === undefined) return own;
    return { ...own, template: readTemplateFile(templateFile), templateSource: templateFile };
  }

  override meet(need: SetUpNeed, settings: Settings): SettingsChange[] {
    const args = this.listArgs(settings);
    const namesParser = PARSER_FLAGS.some((flag) => this.syntax.has(args, flag));
    return need === "usual-settings" && namesParser
      ? [{ step: "Use the parsers for your model's format.", drop: PARSER_FLAGS }]
      : [];
  }

  /** A verdict holds only for the parsers that were used, so the user must know of those that they did not name. */
  override listPresumptions(settings: Settings, parsedWith: readonly string[]): string[] {
    if (sortEngineFlags(this.listArgs(settings)).tool || parsedWith.length === 0) return [];
    return [`${this.label} was run with ${parsedWith.join(", and with ")}.`];
  }

  /** The model that the user's own command names. */
  protected findModel(settings: Settings): string | undefined {
    return settings.front?.[2] ?? this.syntax.value(this.listArgs(settings), "--model");
  }

  writeCommand(settings: Settings, plan: CommandPlan): WrittenCommand {
    const { front, args } = settings;
    const { givenTemplate = "", savedTemplate, parsedWith } = plan;
    const isFile = givenTemplate.toLowerCase().endsWith(".jinja");
    const model =
      this.findModel(settings) ?? (!isFile && isModelId(givenTemplate) ? givenTemplate : UNNAMED_MODEL);
    const template = savedTemplate ?? (isFile ? givenTemplate : undefined);
    // vLLM listens on every interface unless it is told otherwise, which only the user's own command may choose.
    const isOpen = !front && !this.syntax.has(this.listArgs(settings), "--host");
    const added = [
      ...parsedWith,
      ...(template === undefined ? [] : ["--chat-template", template]),
      ...(isOpen ? ["--host", "127.0.0.1"] : []),
    ];
    return {
      words: [...this.startWords(model), ...this.syntax.edit(args, ["--model"], added)],
      caveats: model === UNNAMED_MODEL ? [`Put your model and your other flags in place of ${model}.`] : [],
    };
  }
}
