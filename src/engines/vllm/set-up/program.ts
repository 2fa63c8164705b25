// A vLLM binary.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ConformError } from "../../../util/errors.js";
import { sortEngineFlags } from "../../parser-flags.js";
import { type Abilities, type GivenSettings, type ProgramSupport, withoutWrapper } from "../../program.js";
import type {
  Access,
  CommandPlan,
  ContextLimit,
  Settings,
  UserSettings,
  WrittenCommand,
} from "../../set-up.js";
import { NamedParsersProgram } from "../../set-up-parsers.js";
import { findServeCommand, vllmFlags } from "../command.js";
import { VLLM_PASSED_FLAGS } from "../parsers.js";

const DEFAULT_PORT = "8000";
const TOOLS_FLAG = "--enable-auto-tool-choice";
const KEY_VARIABLE = "VLLM_API_KEY";

/** `vllm serve` takes a model's folder or its Hugging Face id. */
function findTemplateSource(model: string): string {
  const config = join(model, "tokenizer_config.json");
  return existsSync(config) ? config : model;
}

function refuseWithoutParser(args: readonly string[]): void {
  if (!sortEngineFlags(args).tool || !vllmFlags.has(args, TOOLS_FLAG))
    throw new ConformError(
      `vLLM refuses every request with tools unless it has ${TOOLS_FLAG} and a --tool-call-parser. To have the parsers chosen for you, run conform doctor --vllm vllm --template MODEL`,
    );
}

class VllmProgram extends NamedParsersProgram {
  // Its render server takes only the chat API.
  override readonly abilities: Abilities = { templateFlag: "--chat-template", apis: ["chat"] };
  override readonly syntax = vllmFlags;
  protected override readonly understoodFlags = [
    ...VLLM_PASSED_FLAGS,
    ...["--max-model-len", "--host", "--port", "--api-key"],
  ];

  protected startWords(model: string): string[] {
    return [this.location, "serve", model];
  }

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    if (given.front) refuseWithoutParser(given.args);
    const key = process.env[KEY_VARIABLE];
    const own = await super.readSettings(given);
    const settings = {
      ...own,
      variables: key ? [{ name: KEY_VARIABLE, value: key, flag: "--api-key" }] : [],
    };
    const served = given.front?.[2];
    if (own.template !== undefined || served === undefined) return settings;
    return {
      ...settings,
      template: await given.templateFrom(findTemplateSource(served)),
      templateSource: served,
    };
  }

  override async findContext({ front, args, recordedContext }: Settings): Promise<ContextLimit> {
    return {
      size: Number(vllmFlags.value(args, "--max-model-len")) || (front ? undefined : recordedContext),
    };
  }

  override async giveContext(size: number) {
    return { add: ["--max-model-len", String(size)] };
  }

  override readAccess({ args, variables }: Settings): Access {
    const speaksTls = vllmFlags.has(args, "--ssl-certfile");
    const access = {
      host: vllmFlags.value(args, "--host"),
      port: vllmFlags.value(args, "--port") ?? DEFAULT_PORT,
      isGuarded:
        speaksTls || vllmFlags.has(args, "--api-key") || variables.some(({ name }) => name === KEY_VARIABLE),
    };
    if (speaksTls) return { ...access, proxyObstacle: "speaks TLS" };
    return vllmFlags.has(args, "--uds") ? { ...access, proxyObstacle: "listens on a Unix socket" } : access;
  }

  override writeCommand(settings: Settings, plan: CommandPlan): WrittenCommand {
    return super.writeCommand(settings, { ...plan, parsedWith: [TOOLS_FLAG, ...plan.parsedWith] });
  }
}

export const vllmSupport: ProgramSupport = {
  splitCommand: (words) => withoutWrapper(words, findServeCommand(words)),
  open: (named) => new VllmProgram(named),
};
