// One target for each set-up of a server that is tried. The targets of one engine share their servers.
import { maskFor } from "../../cases/redaction/command-secrets.js";
import type { Engine } from "../../engines/engine.js";
import type { Program } from "../../engines/program.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../../replay/target.js";
import { createTargets } from "../../replay/targets/create.js";
import type { CreateEngineTarget } from "../../replay/targets/engine-target.js";
import { stoppable, withMaskedMessages } from "../../replay/targets/wrappers.js";
import { stringifyJson } from "../../util/json.js";
import type { DoctorOptions } from "./options.js";
import { type SetUp, servedTemplate } from "./set-up.js";

export class Servers {
  readonly #creators = new Map<Engine, Promise<CreateEngineTarget>>();
  readonly #targets = new Map<string, Promise<Target>>();
  readonly #programs = new Set<Program>();

  constructor(
    readonly formats: Registry,
    readonly options: DoctorOptions,
  ) {}

  targetFor(setUp: SetUp): Promise<Target> {
    const { server } = setUp;
    this.#programs.add(server);
    const args = server.listReplayArgs(setUp);
    const key = stringifyJson([server.engine.traits.id, server.location, args, servedTemplate(setUp)]);
    const target = this.#targets.get(key) ?? this.#make(setUp, args);
    this.#targets.set(key, target);
    return target;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#programs].map((program) => program.close()));
    await Promise.allSettled([...this.#targets.values()].map(async (target) => (await target).close?.()));
  }

  async #make(setUp: SetUp, serverArgs: string[]): Promise<Target> {
    const { engine, location, label } = setUp.server;
    if (!engine.replay) return this.#connect(location);
    const { jobs, timeout, templates, model, signal, onStep: onProgress } = this.options;
    const creator = this.#creators.get(engine) ?? engine.replay.load(jobs);
    this.#creators.set(engine, creator);
    const text = servedTemplate(setUp);
    const { target } = await (await creator)({
      location,
      label,
      options: { jobs, timeout, templates, model, serverArgs, onProgress },
      formats: this.formats,
      own: text === undefined ? undefined : { text, source: label, model: setUp.model },
    });
    const mask = await maskFor(location);
    return stoppable(mask ? withMaskedMessages(target, mask) : target, signal);
  }

  async #connect(address: string): Promise<Target> {
    const { model, repeat, concurrency, timeout, signal } = this.options;
    const { targets } = await createTargets({
      server: [address],
      model,
      repeat,
      concurrency,
      timeout,
      signal,
    });
    return targets[0] as Target;
  }
}
