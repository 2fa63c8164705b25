// One target for each set-up of a server that is tried. All puppets share the machine's cores.
import { availableParallelism } from "node:os";
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { Pool } from "../../engines/llama-cpp/puppet/pool.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { readFlag, usesFlag } from "../../engines/llama-cpp/server-command.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../../replay/target.js";
import { createTargets } from "../../replay/targets/create.js";
import { PuppetTarget } from "../../replay/targets/puppet.js";
import { stoppable, withMaskedMessages } from "../../replay/targets/wrappers.js";
import { TemplateLibrary } from "../../templates/library.js";
import { stringifyJson } from "../../util/json.js";
import type { DoctorOptions } from "./options.js";
import { isLive, type SetUp, servedTemplate } from "./set-up.js";
import { isJinja, type UserSetUp } from "./user-set-up.js";

export class Servers {
  readonly formats: Registry;
  readonly #pool: Pool;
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
    const key = stringifyJson([setUp.server.location, this.puppetArgs(setUp), servedTemplate(setUp)]);
    const target = this.#targets.get(key) ?? (isLive(setUp) ? this.#connect(setUp) : this.#makePuppet(setUp));
    this.#targets.set(key, target);
    return target;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#targets.values()].map(async (target) => (await target).close?.()));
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
