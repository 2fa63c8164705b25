import { isBundled } from "../../../cases/bundled.js";
import { attemptName, type Observation, type Skipped } from "../../../core/observation.js";
import { flags } from "../../../core/options.js";
import type { EngineIdentity } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import type { Format } from "../../../formats/format.js";
import { recogniseFormat } from "../../../formats/subject-reading.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { FEW_JOBS, readTimeoutMs, shouldStream } from "../../../puppet/run-options.js";
import { type ScriptedCase, scriptSubject } from "../../../puppet/scripted-case.js";
import { SharedVocabulary } from "../../../puppet/shared-vocabulary.js";
import type { ReproFiles, Target } from "../../../replay/target.js";
import type { CreateEngineTarget, EngineTargetRequest } from "../../../replay/targets/engine-target.js";
import { noOutput } from "../../../replay/targets/scripted.js";
import { ConformError } from "../../../util/errors.js";
import { remember } from "../../../util/remember.js";
import { type Lease, Pool } from "../../pool.js";
import type { OnSent, SentRequest } from "./attempt.js";
import { chooseBuiltIn, type ModelSetUp } from "./built-in.js";
import { withFairCuts } from "./cuts.js";
import { withRoomForPrompt } from "./fitting.js";
import { findOwnModel, type OwnModel, withHeader, withModelfile } from "./own-model.js";
import { listReproFiles } from "./repro.js";
import { type OllamaCase, runOnOllama } from "./run-case.js";
import { type HostSource, PuppetHost } from "./server.js";

const NO_PARSER =
  "Ollama has no built-in parser for this format. With --model NAME, it runs on the template of a model of yours.";

/** Runs the user's own Ollama on a model that says the case's raw output. */
class OllamaTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  /** Each Ollama runs one case at a time, so that no case can hold up another. Any of them takes any puppet. */
  readonly #hosts: Lease<undefined, PuppetHost>;
  readonly #sharedVocabulary = new SharedVocabulary();
  readonly #plans = new Map<PuppetPlan, PuppetPlan>();
  readonly #coveredFormat: string | undefined;
  #own: OwnModel | undefined;

  constructor(
    readonly request: EngineTargetRequest,
    own?: OwnModel,
  ) {
    const { location, label, options } = request;
    this.label = label;
    this.#hosts = new Pool<undefined, PuppetHost>({ jobs: options.jobs ?? FEW_JOBS }).lease({
      start: (_plan, signal) => PuppetHost.start(location, readTimeoutMs(options), { signal }),
    });
    this.#own = own;
    this.#coveredFormat = own?.format?.id;
  }

  /** Hundreds of skipped bundled cases would bury those of the user's own model. */
  covers(subject: Subject): boolean {
    if (this.#coveredFormat === undefined || !isBundled(subject.file)) return true;
    return subject.output !== undefined && subject.format === this.#coveredFormat;
  }

  async open(upcoming: readonly Subject[] = []): Promise<void> {
    this.#own &&= await withHeader(this.#own, this.request.formats);
    await this.#onHost((source) => source());
    for (const subject of upcoming)
      try {
        const prepared = this.#prepare(subject);
        if ("scripted" in prepared) this.#sharedVocabulary.add(prepared.scripted);
      } catch (error) {
        // A case that cannot run says so when its turn comes.
        if (!(error instanceof ConformError)) throw error;
      }
  }

  async identify(): Promise<EngineIdentity> {
    const { version } = await this.#onHost((source) => source());
    return { name: "Ollama", version };
  }

  async observe(subject: Subject): Promise<Observation> {
    const prepared = this.#prepare(subject);
    return "skipped" in prepared ? prepared : this.#run(prepared);
  }

  async reproFiles(subject: Subject, mode: string): Promise<ReproFiles> {
    const prepared = this.#prepare(subject);
    if ("skipped" in prepared) throw new ConformError(`${subject.id} cannot run: ${prepared.skipped}`);
    const sent = new Map<string, SentRequest>();
    await this.#run(prepared, (attempt, request) => sent.set(attemptName(attempt), request));
    const [first] = sent.values();
    const shown = sent.get(mode) ?? first;
    if (!shown) throw new ConformError(`${subject.id} cannot run on ${this.label}`);
    return listReproFiles(shown, prepared.setUp);
  }

  close(): Promise<void> {
    return this.#hosts.close();
  }

  #onHost<T>(task: (source: HostSource) => Promise<T>): Promise<T> {
    return this.#hosts.run(undefined, (slot) => task(() => slot.server()));
  }

  #run(prepared: OllamaCase, onSent?: OnSent): Promise<Observation> {
    const { config, subject } = prepared.scripted;
    const basic = this.#sharedVocabulary.planFor(config);
    const plan = remember(this.#plans, basic, () => withRoomForPrompt(basic));
    const streams = shouldStream(subject, this.request.options);
    return this.#onHost((source) => runOnOllama(source, prepared, plan, streams, onSent));
  }

  #prepare(subject: Subject): OllamaCase | Skipped {
    if (subject.recorded && "skipped" in subject.recorded)
      return { skipped: String(subject.recorded.skipped) };
    const own = this.#own;
    const written = recogniseFormat(subject, this.request.formats, this.request.own?.text);
    const format = written ?? own?.format;
    if (subject.output === undefined && (subject.needsOutput || !(format || own))) return noOutput(subject);
    if (own?.format && subject.output !== undefined && own.format.id !== format?.id)
      return {
        skipped: `Its output is in the format ${format?.id}, and ${own.name} writes ${own.format.id}.`,
      };
    const scripted = this.#script(subject, format);
    const setUp = own?.setUp ?? chooseBuiltIn(scripted);
    if (!setUp) return { skipped: NO_PARSER };
    return {
      scripted: sharedWithinSetUp(withFairCuts(scripted, setUp), setUp),
      setUp,
      ownName: own?.name,
    };
  }

  #script(subject: Subject, format: Format | undefined): ScriptedCase {
    const { header: model, setUp } = this.#own ?? {};
    const config = { format, model, template: setUp?.template ?? "", serverArgs: [], hasOllamaApi: true };
    return scriptSubject(subject, config, this.request.options);
  }
}

/** Cases share a puppet by their template, whose place the set-up takes here. */
const sharedWithinSetUp = (scripted: ScriptedCase, setUp: ModelSetUp): ScriptedCase => ({
  ...scripted,
  config: { ...scripted.config, template: JSON.stringify(setUp) },
});

export const createOllamaTarget: CreateEngineTarget = (request) => {
  const { model, cuts, seed } = request.options;
  const own = model === undefined ? undefined : findOwnModel(model, request.formats, request.runningFile);
  const changed = own && withModelfile(own, request.modelSettings);
  return { target: new OllamaTarget(request, changed), args: flags({ model, cuts, seed }) };
};
