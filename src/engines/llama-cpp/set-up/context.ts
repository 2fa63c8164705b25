// The context that llama-server gives one request. The user's own binary is started with their settings, and tells.
import { blankModel } from "../../../puppet/blank-model.js";
import { ConformError } from "../../../util/errors.js";
import { asObject, stringifyJson } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import { asSize } from "../../model-list.js";
import type { ContextLimit, Settings } from "../../set-up.js";
import { llamaFlags } from "../flags.js";
import type { Binary } from "../puppet/binary.js";
import { OwnServer } from "../puppet/own-server.js";
import type { LlamaClient } from "../server/client.js";
import { findOption, readOptions, spellSetting } from "../server/options.js";

/** The flags that may bear on the size. Any other may need the real model, or make the server write files and start programs. */
const SIZING_FLAG = /^--(?:ctx-size$|parallel$|(?:no-)?kv-unified|rope-|yarn-|fit$|fit-ctx$|override-kv$)/;
const STRETCHING_FLAG = /^--(?:rope-|yarn-|override-kv$)/;
/** How the server begins its complaint about a setting. */
const REFUSED_SETTING = /error while handling|invalid argument/;
/** Stands in where the model's own limit is not known, or must not show. */
const NO_LIMIT = 2 ** 20;
const FITTED = "without --ctx-size, the server shrinks it until the model fits in memory";
const UNKNOWN_MODEL = "the model may have been trained for less";

/** Only the trained context may be overridden, under the name that it has in the blank model. */
function overrideOnBlank(overrides: string): string[] {
  const [, value] = /(?:^|,)[\w-]+\.context_length=([^,]*)/.exec(overrides) ?? [];
  return value === undefined ? [] : ["--override-kv", `llama.context_length=${value}`];
}

export const readContextSize = async (client: LlamaClient): Promise<number | undefined> =>
  asSize(asObject((await client.props())?.default_generation_settings).n_ctx);

export class ContextProbe {
  readonly #sizes = new Map<string, Promise<number | undefined>>();

  constructor(readonly binary: Binary) {}

  /** By their long names. The flags come last, since they win over the variables. */
  listSizingArgs({ args, variables }: Settings): string[] {
    const options = readOptions(this.binary.help);
    const set = variables.flatMap(({ name, value }) => spellSetting(options, name, value));
    return llamaFlags.list([...set, ...args]).flatMap(({ name, values }) => {
      const long = findOption(options, name)?.flag ?? name;
      if (long === "--override-kv") return overrideOnBlank(values[0] ?? "");
      return SIZING_FLAG.test(long) ? [long, ...values] : [];
    });
  }

  async findLimit(settings: Settings, trained: number | undefined): Promise<ContextLimit> {
    const args = this.listSizingArgs(settings);
    const isGiven = llamaFlags.has(args, "--ctx-size");
    // Without the whole command, a flag that is missing may be in use all the same.
    if (!isGiven && !settings.front) return { size: settings.recordedContext };
    const size = await this.#ask(args, trained);
    if (size === undefined) return {};
    if (trained === undefined) return { size, doubt: { reason: UNKNOWN_MODEL } };
    // An older build does not hold a request to what the model was trained for.
    if (size > trained && !args.some((word) => STRETCHING_FLAG.test(word)))
      return {
        size,
        doubt: { least: trained, reason: `the model was trained for only ${trained.toLocaleString("en")}` },
      };
    if (isGiven || !this.#fitsToMemory(args)) return { size };
    const floor = llamaFlags.value(args, "--fit-ctx");
    const least = floor === undefined ? undefined : await this.#ask([...args, "--ctx-size", floor], trained);
    return { size, doubt: { least, reason: FITTED } };
  }

  /** How many slots divide the context among themselves. */
  async countShares(settings: Settings, total: number): Promise<number> {
    const args = llamaFlags.edit(
      this.listSizingArgs(settings),
      ["--override-kv"],
      ["--ctx-size", String(total)],
    );
    return Math.max(1, Math.round(total / ((await this.#ask(args, NO_LIMIT)) ?? total)));
  }

  #fitsToMemory(args: string[]): boolean {
    const isOff = /^(?:off|false|disabled|0)$/.test(llamaFlags.value(args, "--fit") ?? "");
    return !isOff && findOption(readOptions(this.binary.help), "--fit") !== undefined;
  }

  /** What fits depends on the real weights, so the blank model is not fitted. */
  #ask(given: string[], trained = NO_LIMIT): Promise<number | undefined> {
    const args = llamaFlags.edit(given, ["--fit", "--fit-ctx"]);
    const key = stringifyJson([args, trained]);
    return remember(this.#sizes, key, () => this.#startAndAsk(args, trained));
  }

  async #startAndAsk(args: string[], trained: number): Promise<number | undefined> {
    const plan = { gguf: blankModel(trained), args: [...this.binary.tuning, ...args] };
    const server = await OwnServer.start(this.binary, plan).catch((error) => {
      if (error instanceof ConformError && !REFUSED_SETTING.test(error.message)) return undefined;
      throw error;
    });
    try {
      return server && (await readContextSize(server.client));
    } finally {
      await server?.stop();
    }
  }
}
