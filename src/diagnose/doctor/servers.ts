// One target for each set-up of a server that is tried. All puppets share the machine's cores.
import { availableParallelism } from "node:os";
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { Pool } from "../../engines/llama-cpp/puppet/pool.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { readFlag, usesFlag } from "../../engines/llama-cpp/server-command.js";
import { VLLM_PASSED_FLAGS } from "../../engines/vllm/parsers.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../../replay/target.js";
import { createTargets, OTHER_ENGINES } from "../../replay/targets/create.js";
import { parserFlags, sortEngineFlags } from "../../replay/targets/engine-flags.js";
import { PuppetTarget } from "../../replay/targets/puppet.js";
import { VllmBinaryTarget } from "../../replay/targets/vllm-binary.js";
import { stoppable, withMaskedMessages } from "../../replay/targets/wrappers.js";
import { TemplateLibrary } from "../../templates/library.js";
import { stringifyJson } from "../../util/json.js";
import type { DoctorOptions } from "./options.js";
import {
  isLive,
  isOtherEngine,
  type OtherEngine,
  type Server,
  type SetUp,
  servedTemplate,
} from "./set-up.js";
import { isJinja, type UserSetUp } from "./user-set-up.js";

function listParsingFlags(args: readonly string[]): string[] {
  const sorted = sortEngineFlags(args, VLLM_PASSED_FLAGS);
  return [...parserFlags(sorted), ...sorted.passed];
}

export class Servers {
  readonly formats: Registry;
  readonly #pool: Pool;
  readonly #vllmTargets = new Map<string, VllmBinaryTarget>();
  readonly #targets = new Map<string, Promise<Target>>();

  constructor(
    readonly user: UserSetUp,
    readonly options: DoctorOptions,
  ) {
    this.formats = user.formats;
    this.#pool = new Pool(options.jobs ?? availableParallelism());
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

  #make(setUp: SetUp, args: string[]): Promise<Target> {
    const { server } = setUp;
    if (isOtherEngine(server)) return this.#makeEngine(server, args, servedTemplate(setUp));
    return isLive(setUp) ? this.#connect(setUp) : this.#makePuppet(setUp);
  }

  async #makeEngine(
    server: Server & { kind: OtherEngine },
    serverArgs: string[],
    text?: string,
  ): Promise<Target> {
    const { kind, location, label, model } = server;
    const { jobs, timeout, templates, signal, onStep: onProgress } = this.options;
    const options = { jobs, timeout, templates, model, serverArgs, onProgress };
    const own = text === undefined ? undefined : { text, source: label, model: this.user.model };
    const request = { location, label, options, formats: this.formats, own };
    if (kind !== "vllm") return stoppable((await (await OTHER_ENGINES[kind]())(request)).target, signal);
    // A render server takes most of a minute to start.
    const target = new VllmBinaryTarget(request, this.#vllmTargets.get(location));
    this.#vllmTargets.set(location, target);
    return stoppable(target, signal);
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

  async #makePuppet(setUp: SetUp): Promise<Target> {
    const { timeout, signal } = this.options;
    const { location, label } = setUp.server;
    const puppet = new PuppetTarget({
      binary: location,
      label,
      templates: new TemplateLibrary(this.formats, { own: servedTemplate(setUp) }),
      pool: this.#pool,
      model: this.user.model,
      serverArgs: this.puppetArgs(setUp),
      timeoutMs: timeout && timeout * 1000,
    });
    const mask = await maskFor(location);
    return stoppable(mask ? withMaskedMessages(puppet, mask) : puppet, signal);
  }
}
