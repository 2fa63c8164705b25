// One target for each set-up of a server that is tried. All puppets share the machine's cores.

import { maskFor } from "../../cases/redaction/command-secrets.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { readFlag, usesFlag } from "../../engines/llama-cpp/server-command.js";
import { parserFlags, sortEngineFlags } from "../../engines/parser-flags.js";
import { DEFAULT_ENGINE, REPLAY_ENGINES } from "../../engines/registry.js";
import { VLLM_PASSED_FLAGS } from "../../engines/vllm/parsers.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../../replay/target.js";
import { createTargets } from "../../replay/targets/create.js";
import type { CreateEngineTarget } from "../../replay/targets/engine-target.js";
import { stoppable, withMaskedMessages } from "../../replay/targets/wrappers.js";
import { stringifyJson } from "../../util/json.js";
import type { DoctorOptions } from "./options.js";
import { isLive, isOtherEngine, type SetUp, servedTemplate } from "./set-up.js";
import { isJinja, type UserSetUp } from "./user-set-up.js";

function listParsingFlags(args: readonly string[]): string[] {
  const sorted = sortEngineFlags(args, VLLM_PASSED_FLAGS);
  return [...parserFlags(sorted), ...sorted.passed];
}

export class Servers {
  readonly formats: Registry;
  readonly #loaded = new Map<string, Promise<CreateEngineTarget>>();
  readonly #targets = new Map<string, Promise<Target>>();

  constructor(
    readonly user: UserSetUp,
    readonly options: DoctorOptions,
  ) {
    this.formats = user.formats;
  }

  /** The flags that make a puppet parse as the user's server does. */
  puppetArgs({ args, server }: SetUp): string[] {
    const named = readFlag(args, "--chat-template");
    const lacksJinja = this.user.isWholeCommand && server.build?.needsJinjaFlag && !usesFlag(args, "--jinja");
    return [
      ...splitServerArgs(args).parsing.filter((word) => word !== "--jinja" || usesFlag(args, "--no-jinja")),
      ...(lacksJinja ? ["--no-jinja"] : []),
      ...(named === undefined || isJinja(named) ? [] : ["--chat-template", named]),
    ];
  }

  targetFor(setUp: SetUp): Promise<Target> {
    const { server } = setUp;
    const args = isOtherEngine(server) ? listParsingFlags(setUp.args) : this.puppetArgs(setUp);
    const key = stringifyJson([server.kind, server.location, args, servedTemplate(setUp)]);
    const target = this.#targets.get(key) ?? this.#make(setUp, args);
    this.#targets.set(key, target);
    return target;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#targets.values()].map(async (target) => (await target).close?.()));
  }

  async #make(setUp: SetUp, serverArgs: string[]): Promise<Target> {
    const { kind, location, label, model } = setUp.server;
    if (isLive(setUp)) return this.#connect(setUp);
    const { replay } = REPLAY_ENGINES.find((engine) => engine.replay.option === kind) ?? DEFAULT_ENGINE;
    const { jobs, timeout, templates, signal, onStep: onProgress } = this.options;
    const loading = this.#loaded.get(kind) ?? replay.load(jobs);
    this.#loaded.set(kind, loading);
    const options = { jobs, timeout, templates, model, serverArgs, onProgress };
    const text = servedTemplate(setUp);
    const own = text === undefined ? undefined : { text, source: label, model: this.user.model };
    const { target } = await (await loading)({ location, label, options, formats: this.formats, own });
    const mask = await maskFor(location);
    return stoppable(mask ? withMaskedMessages(target, mask) : target, signal);
  }

  async #connect({ server }: SetUp): Promise<Target> {
    const { model, repeat, concurrency, timeout, signal } = this.options;
    const { targets } = await createTargets({
      server: [server.location],
      model,
      repeat,
      concurrency,
      timeout,
      signal,
    });
    return targets[0] as Target;
  }
}
