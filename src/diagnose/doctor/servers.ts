// One target for each set-up of a server that is tried. The targets of one engine share their servers.
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { ignore, serverKey } from "../../core/options.js";
import type { Engine } from "../../engines/engine.js";
import type { Program } from "../../engines/program.js";
import type { ChosenServer } from "../../engines/running.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../../replay/target.js";
import type { CreateEngineTarget } from "../../replay/targets/engine-target.js";
import { LiveTarget } from "../../replay/targets/live.js";
import { stoppable, withMaskedMessages } from "../../replay/targets/wrappers.js";
import { stringifyJson } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import type { DoctorOptions } from "./options.js";
import { ContextGauge } from "./outside/context-gauge.js";
import { Guest } from "./outside/guest.js";
import { type SetUp, servedTemplate } from "./set-up.js";

export class Servers {
  readonly #creators = new Map<Engine, Promise<CreateEngineTarget>>();
  readonly #gauges = new Map<Program, ContextGauge>();
  readonly #targets = new Map<string, Promise<Target>>();
  readonly #programs = new Set<Program>();
  #isClosed = false;

  constructor(
    readonly formats: Registry,
    readonly options: DoctorOptions,
  ) {}

  async targetFor(setUp: SetUp): Promise<Target> {
    // One search may go on after another has ended the run. Nobody would stop a server that it started.
    if (this.#isClosed) throw new Error("the doctor has ended");
    const { server } = setUp;
    this.#programs.add(server);
    const args = server.listReplayArgs(setUp);
    const key = stringifyJson([
      server.engine.traits.id,
      server.location,
      args,
      servedTemplate(setUp),
      setUp.modelSettings,
    ]);
    return remember(this.#targets, key, () => this.#make(setUp, args));
  }

  /** For a live server. All agents share it, and its guest. */
  gaugeFor(server: Program, running: ChosenServer): ContextGauge {
    const { onStep = ignore } = this.options;
    return remember(
      this.#gauges,
      server,
      () => new ContextGauge(new Guest(this.#connect(server), running, onStep)),
    );
  }

  /** Says which servers were checked from outside. */
  listNotes(): string[] {
    return [...this.#gauges.keys()].map(
      ({ label }) =>
        `${label} was checked from outside, with short requests. Its model may answer otherwise another time, and on a longer prompt.`,
    );
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#programs].map((program) => program.close()));
    await Promise.all([...this.#gauges.values()].map(({ guest }) => guest.live.close()));
    await Promise.allSettled([...this.#targets.values()].map(async (target) => (await target).close?.()));
  }

  async #make(setUp: SetUp, serverArgs: string[]): Promise<Target> {
    const { engine, location, label } = setUp.server;
    if (!engine.replay) return stoppable(this.#connect(setUp.server), this.options.signal);
    const { jobs, timeout, templates, model, signal, onStep: onProgress } = this.options;
    const { replay } = engine;
    const creator = remember(this.#creators, engine, () => replay.load(jobs));
    const text = servedTemplate(setUp);
    const { target } = await (await creator)({
      location,
      label,
      options: { jobs, timeout, templates, model, serverArgs, onProgress },
      formats: this.formats,
      modelSettings: setUp.modelSettings,
      runningFile: setUp.server.running?.model.modelFile,
      own: text === undefined ? undefined : { text, source: label, model: setUp.model },
    });
    const mask = await maskFor(location);
    return stoppable(mask ? withMaskedMessages(target, mask) : target, signal);
  }

  #connect({ location, running }: Program): LiveTarget {
    const { model, repeat, concurrency, timeout, signal } = this.options;
    return new LiveTarget({
      address: location,
      model: running?.model.id ?? model,
      key: running ? running.key : serverKey(),
      timeoutMs: timeout && timeout * 1000,
      repeat,
      concurrency,
      signal,
    });
  }
}
