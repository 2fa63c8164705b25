// A llama-server binary, or a command that wraps one.
import { existsSync } from "node:fs";
import type { JsonObject } from "../../../util/json.js";
import { shellQuoted, wordsOfCommand } from "../../../util/text.js";
import { splitVariables } from "../../command-variables.js";
import { type GivenSettings, type NamedProgram, Program, type ProgramSupport } from "../../program.js";
import type { Access, CommandPlan, ContextLimit, Settings, SetUpNeed, WrittenCommand } from "../../set-up.js";
import { llamaFlags, parsingFlags } from "../flags.js";
import { Binary } from "../puppet/binary.js";
import { VARIABLE_PREFIX } from "../server/environment.js";
import { isSocket, listHosts } from "../server/hosts.js";
import { splitCommand } from "../server-command.js";
import { lacksJinjaFlag, listChanges } from "./changes.js";
import { ContextProbe } from "./context.js";
import { isJinja, readSettings, withVariables } from "./settings.js";
import { Tokenizer } from "./tokenizer.js";

const UNKNOWN_MODEL = "MODEL.gguf";
const MODEL_FLAGS = ["--model", "--hf-repo", "--model-url", "--docker-repo"];

/** The flags that name the model and its template, where the user gave those to the doctor and not to the server. */
function listModelArgs(
  args: readonly string[],
  { givenModelFile, givenTemplate = "" }: CommandPlan,
): string[] {
  const endsWith = (extension: string): boolean => givenTemplate.toLowerCase().endsWith(extension);
  const namesModel = MODEL_FLAGS.some((flag) => llamaFlags.has(args, flag));
  return [
    ...(namesModel ? [] : ["-m", givenModelFile ?? (endsWith(".gguf") ? givenTemplate : UNKNOWN_MODEL)]),
    ...(endsWith(".jinja") ? ["--chat-template-file", givenTemplate] : []),
  ];
}

class LlamaServerProgram extends Program {
  override readonly abilities = {
    templateFlag: "--chat-template",
    needsTemplate: true,
    takesCaseFlags: true,
  };
  override readonly syntax = llamaFlags;
  override readonly howToNameModel = "-m or -hf among the server's flags, or --model-file or --template";
  readonly #context: ContextProbe;
  readonly #tokenizer: Tokenizer;

  constructor(
    named: NamedProgram,
    readonly binary: Binary,
    readonly commit: string | undefined,
  ) {
    super(named);
    this.#context = new ContextProbe(binary);
    this.#tokenizer = new Tokenizer(binary, named.running);
  }

  override readSettings(given: GivenSettings) {
    return readSettings(given, this, this.variables);
  }

  override listArgs(settings: Settings): string[] {
    return withVariables(settings);
  }

  override listReplayArgs(settings: Settings): string[] {
    const args = withVariables(settings);
    const named = llamaFlags.value(args, "--chat-template");
    return [
      ...parsingFlags(args).filter((word) => word !== "--jinja" || llamaFlags.has(args, "--no-jinja")),
      ...(lacksJinjaFlag(settings, this.binary) ? ["--no-jinja"] : []),
      ...(named === undefined || isJinja(named) ? [] : ["--chat-template", named]),
    ];
  }

  override forRendering(settings: Settings): Settings {
    const args = llamaFlags.edit(withVariables(settings), ["--no-jinja", "--chat-template"], ["--jinja"]);
    return { ...settings, args, variables: [] };
  }

  override meet(need: SetUpNeed, settings: Settings) {
    return listChanges(need, settings, this.binary);
  }

  override async findContext(
    settings: Settings,
    _request: JsonObject,
    runningSize?: number,
  ): Promise<ContextLimit> {
    if (runningSize !== undefined) return { size: runningSize };
    return this.#context.findLimit(settings, this.findTrainedContext(settings));
  }

  override async giveContext(size: number, settings: Settings) {
    return { add: ["--ctx-size", String(size * (await this.#context.countShares(settings, size)))] };
  }

  override countTokens(text: string, { model }: Settings): Promise<number | undefined> {
    return this.#tokenizer.count(text, model?.tokenizer);
  }

  override close(): Promise<void> {
    return this.#tokenizer.close();
  }

  override readAccess(settings: Settings): Access {
    const args = withVariables(settings);
    const host = llamaFlags.value(args, "--host");
    const speaksTls = llamaFlags.has(args, "--ssl-cert-file");
    const asksForKey = llamaFlags.has(args, "--api-key") || llamaFlags.has(args, "--api-key-file");
    const access = {
      host,
      port: llamaFlags.value(args, "--port") ?? this.binary.defaultPort,
      isGuarded: speaksTls || asksForKey,
    };
    if (speaksTls) return { ...access, proxyObstacle: "speaks TLS" };
    const hosts = listHosts(host ?? "");
    if (hosts.some(isSocket)) return { ...access, proxyObstacle: "listens on a Unix socket" };
    return hosts.length > 1 ? { ...access, proxyObstacle: "listens on several addresses" } : access;
  }

  /** Packagers' builds have wrong numbers, so only the commit is compared. */
  override isBuild(build: string): boolean {
    return this.commit !== undefined && build.includes(this.commit);
  }

  writeCommand(settings: Settings, plan: CommandPlan): WrittenCommand {
    const inUse = withVariables(settings);
    // Without the user's whole command, the puppet ran with --jinja.
    const needsJinja = !settings.front && !this.binary.hasJinjaByDefault && !llamaFlags.has(inUse, "--jinja");
    const given = [...listModelArgs(inUse, plan), ...settings.args, ...(needsJinja ? ["--jinja"] : [])];
    const saved = plan.savedTemplate === undefined ? [] : ["--chat-template-file", plan.savedTemplate];
    // The proxy reads the log, and keeps it quiet itself.
    const drop = [
      ...(saved.length > 0 ? ["--chat-template"] : []),
      ...(plan.isBehindProxy ? ["--log-disable"] : []),
    ];
    const args = llamaFlags.edit(given, drop, saved);
    const prefix = plan.isBehindProxy ? llamaFlags.value(inUse, "--api-prefix") : undefined;
    return {
      words: [...(existsSync(this.location) ? [this.location] : wordsOfCommand(this.location)), ...args],
      caveats: [
        ...(args.includes(UNKNOWN_MODEL)
          ? [`Put your model and your other flags in place of ${UNKNOWN_MODEL}.`]
          : []),
        ...(prefix ? [`Take ${prefix} out of the agent's address, since the proxy adds it.`] : []),
      ],
    };
  }
}

export const llamaServerSupport: ProgramSupport = {
  /** A wrapper may have any name. Its help shows whether it starts llama-server. */
  splitCommand(words) {
    const { program, args } = splitCommand(words);
    // Its variables become settings, which a fix can change.
    const { rest } = splitVariables(program, VARIABLE_PREFIX);
    const [only] = rest;
    if (only === undefined) return undefined;
    return { location: rest.length > 1 ? rest.map(shellQuoted).join(" ") : only, front: program, args };
  },
  async open(named) {
    const binary = new Binary(named.location);
    await binary.check();
    return new LlamaServerProgram(named, binary, (await binary.identify()).commit);
  },
};
