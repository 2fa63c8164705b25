// One installed server of an engine, as the doctor sees it. An engine overrides whatever is particular to it.
import type { Api } from "../core/request.js";
import type { Registry } from "../formats/registry.js";
import type { TargetOptions } from "../replay/targets/options.js";
import { readModelHeader } from "../templates/model-file.js";
import { ConformError } from "../util/errors.js";
import type { JsonObject } from "../util/json.js";
import type { Engine } from "./engine.js";
import { FlagSyntax } from "./flags.js";
import type { ChosenServer } from "./running.js";
import type {
  Access,
  CommandPlan,
  ContextLimit,
  ServerCommand,
  Settings,
  SettingsChange,
  SetUpNeed,
  UserSettings,
  WrittenCommand,
} from "./set-up.js";

/** What an engine offers the doctor. */
export interface ProgramSupport {
  /** Undefined unless the words start this engine's server. */
  splitCommand?(words: readonly string[]): ServerCommand | undefined;
  /** Starts no server. */
  open(named: NamedProgram): Program | Promise<Program>;
}

export interface NamedProgram {
  engine: Engine;
  /** A path, a command or a URL. */
  location: string;
  label: string;
  options: TargetOptions;
  /** The user's server, if this program is the one that runs there. What that reports wins over any flag. */
  running?: ChosenServer;
}

export interface GivenSettings extends Pick<Settings, "front" | "args"> {
  formats: Registry;
  /** Agents are checked, whose calls a template has to write. */
  checksAgents: boolean;
  /** The user lets a template be downloaded that they have not named. */
  mayFetch: boolean;
  /** From wherever `--template` can name one. */
  templateFrom(source: string): Promise<string>;
}

export interface Abilities {
  /** The flag that gives it a template. Without one, its template cannot be changed. */
  templateFlag?: string;
  /** It cannot replay anything without a template. */
  needsTemplate?: boolean;
  /** The `server_args` of cases and recordings are its flags. */
  takesCaseFlags?: boolean;
  /** Only its parsers run, so that no request reaches it and no proxy can stand before it. */
  onlyParses?: boolean;
  /** The APIs on which it can be tried, and shows its raw output. Default: all. */
  apis?: readonly Api[];
}

export abstract class Program {
  readonly engine: Engine;
  readonly location: string;
  readonly label: string;
  readonly options: TargetOptions;
  readonly running?: ChosenServer;
  readonly abilities: Abilities = {};
  readonly syntax = new FlagSyntax();
  /** What to give the doctor, as the rest of a sentence. */
  readonly howToNameModel: string = "--template";

  constructor({ engine, location, label, options, running }: NamedProgram) {
    this.engine = engine;
    this.location = location;
    this.label = label;
    this.options = options;
    this.running = running;
  }

  /** The environment in which the user's server runs, or would run. */
  protected get variables(): NodeJS.ProcessEnv {
    return this.running ? (this.running.process?.variables ?? {}) : process.env;
  }

  abstract writeCommand(settings: Settings, plan: CommandPlan): WrittenCommand;

  async readSettings({ front, args, templateFrom }: GivenSettings): Promise<UserSettings> {
    const { modelFile, template: source } = this.options;
    const model = modelFile === undefined ? undefined : await readModelHeader(modelFile);
    const template = source === undefined ? model?.template : await templateFrom(source);
    if (template === "") throw new ConformError(`${modelFile} holds no chat template`);
    return { front, args, variables: [], model, template, templateSource: source ?? modelFile };
  }

  /** The flags that are in force, also through variables. */
  listArgs({ args }: Settings): readonly string[] {
    return args;
  }

  /** The flags that make a replay parse as this server does. */
  listReplayArgs(settings: Settings): string[] {
    return this.engine.replay?.sortFlags?.(this.listArgs(settings)).passed ?? [];
  }

  /** The settings under which its replay shows how a template writes. Undefined if it cannot. */
  forRendering(_settings: Settings): Settings | undefined {
    return undefined;
  }

  /** The changes that may meet the need, the least invasive first. */
  meet(_need: SetUpNeed, _settings: Settings): SettingsChange[] {
    return [];
  }

  /** `runningSize` is what the running server gives a request, where the settings are still the ones that it runs with. */
  async findContext(settings: Settings, _request: JsonObject, runningSize?: number): Promise<ContextLimit> {
    return { size: runningSize ?? settings.recordedContext };
  }

  /** The most that the model takes, whatever the server is told. */
  findTrainedContext({ model, trainedContext }: Settings): number | undefined {
    return this.running?.model.trainedContext ?? model?.contextLength ?? trainedContext;
  }

  /** What gives each request this many tokens. Undefined if nothing can. */
  async giveContext(_size: number, _settings: Settings): Promise<Omit<SettingsChange, "step"> | undefined> {
    return undefined;
  }

  /** With the model's own tokenizer. Undefined where that cannot be had. */
  async countTokens(_text: string, _settings: Settings): Promise<number | undefined> {
    return undefined;
  }

  /** Ends what was started to answer these questions. */
  async close(): Promise<void> {}

  readAccess(_settings: Settings): Access {
    return {};
  }

  /** Whether it is the build that a recording names. Undefined if only its start would tell. */
  isBuild(_build: string): boolean | undefined {
    return undefined;
  }

  /** What a verdict on it presumes. `parsedWith` has each set of flags with which a replay has parsed. */
  listPresumptions(_settings: Settings, _parsedWith: readonly string[]): string[] {
    return [];
  }
}

/** For an engine whose binary stands at `binaryAt`, and is run by the doctor with no wrapper. */
export function withoutWrapper(words: readonly string[], binaryAt: number): ServerCommand | undefined {
  const location = words[binaryAt];
  if (location === undefined) return undefined;
  if (binaryAt > 0)
    throw new ConformError(`doctor runs ${location} itself, so leave out what stands in front of it`);
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  const front = words.slice(0, firstFlag < 0 ? undefined : firstFlag);
  return { location, front, args: words.slice(front.length) };
}
