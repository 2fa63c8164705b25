// A vLLM binary.

import { ConformError } from "../../../util/errors.js";
import { HttpClient, jsonBody, keyHeaders } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { asSize } from "../../model-list.js";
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
import { readConfigFile } from "./config-file.js";
import { readLimit, readTrainedContext } from "./context.js";

const DEFAULT_PORT = "8000";
const TOOLS_FLAG = "--enable-auto-tool-choice";
const TOKENIZE_TIMEOUT_MS = 10_000;
const KEY_VARIABLE = "VLLM_API_KEY";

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
    ...["--max-model-len", "--config", "--model", "--host", "--port", "--api-key"],
  ];

  protected startWords(model: string): string[] {
    return [this.location, "serve", model];
  }

  override async readSettings(given: GivenSettings): Promise<UserSettings> {
    const config = vllmFlags.value(given.args, "--config");
    const key = this.variables[KEY_VARIABLE];
    const variables = [
      ...(key ? [{ name: KEY_VARIABLE, value: key, flag: "--api-key" }] : []),
      ...(config === undefined ? [] : readConfigFile(config)),
    ];
    const args = this.listArgs({ args: given.args, variables });
    if (given.front) refuseWithoutParser(args);
    const own = { ...(await super.readSettings({ ...given, args })), args: given.args, variables };
    const served = this.findModel(own);
    if (served === undefined) return own;
    const trainedContext = vllmFlags.has(args, "--hf-overrides") ? undefined : readTrainedContext(served);
    if (own.template !== undefined) return { ...own, trainedContext };
    return { ...own, trainedContext, template: await given.templateFrom(served), templateSource: served };
  }

  /** The command line comes last, since it wins over the configuration file. */
  override listArgs({ args, variables }: Settings): string[] {
    const configured = variables.flatMap(({ flag, value, file }) =>
      flag && file ? [flag, ...(value === "" ? [] : [value])] : [],
    );
    return [...configured, ...args];
  }

  override async findContext(
    settings: Settings,
    _request: JsonObject,
    runningSize?: number,
  ): Promise<ContextLimit> {
    const given = vllmFlags.value(this.listArgs(settings), "--max-model-len");
    const known =
      runningSize ?? (given === undefined && !settings.front ? settings.recordedContext : undefined);
    const limit = known === undefined ? readLimit(given, this.findTrainedContext(settings)) : { size: known };
    return { ...limit, reservesReply: true };
  }

  override async countTokens(prompt: string): Promise<number | undefined> {
    if (!this.running) return undefined;
    const { server, model, key } = this.running;
    const client = new HttpClient(server.url, { headers: keyHeaders(key), timeoutMs: TOKENIZE_TIMEOUT_MS });
    return asSize(jsonBody(await client.post("/tokenize", { model: model.id, prompt }))?.count);
  }

  override async giveContext(size: number) {
    return { add: ["--max-model-len", String(size)] };
  }

  override readAccess(settings: Settings): Access {
    const args = this.listArgs(settings);
    const speaksTls = vllmFlags.has(args, "--ssl-certfile");
    const access = {
      host: vllmFlags.value(args, "--host"),
      port: vllmFlags.value(args, "--port") ?? DEFAULT_PORT,
      isGuarded:
        speaksTls ||
        vllmFlags.has(args, "--api-key") ||
        settings.variables.some(({ name }) => name === KEY_VARIABLE),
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
