import { availableParallelism } from "node:os";
import { formatOf } from "../../assert/trial.js";
import { isBundled } from "../../cases/bundled.js";
import { ConformError } from "../../model/errors.js";
import type { Observation } from "../../model/observation.js";
import { DEFAULT_CUTS } from "../../model/options.js";
import type { Subject } from "../../model/subject.js";
import { Binary } from "../puppet/binary.js";
import { type Exhibit, exhibit } from "../puppet/exhibit.js";
import { formatReadsRenderedCall } from "../puppet/format-check.js";
import { answeringPlainly, isRequestOnly, type Part, partOf } from "../puppet/part.js";
import { perform } from "../puppet/performance.js";
import type { Setting } from "../puppet/plan.js";
import { type Lane, Pool } from "../puppet/pool.js";
import { Repertoire } from "../puppet/repertoire.js";
import type { StagePlan } from "../puppet/stage.js";
import { vocabularyFor } from "../puppet/tokens.js";
import type { Target } from "../target.js";
import { TemplateRefused } from "../templates/hub.js";
import type { TemplateLibrary } from "../templates/library.js";
import type { ModelHeader } from "../templates/model-file.js";
import { noOutput } from "./scripted.js";

type Skipped = { skipped: string };

export interface PuppetOptions {
  /** A path, or a command that wraps the server. */
  binary: string;
  label?: string;
  templates: TemplateLibrary;
  /** The longest silence to wait through, before the server counts as hung. */
  timeoutMs?: number;
  /** Shared by the targets of a run. */
  pool?: Pool;
  /** The user's own model, whose token types the puppet takes. */
  model?: ModelHeader;
  /** The user's own flags. They come after a case's, and so win. */
  serverArgs?: readonly string[];
  /** False asks for whole replies only. */
  stream?: boolean;
  cuts?: number;
  seed?: number;
}

/** Runs the user's own llama-server on a model that says the case's raw output. */
export class PuppetTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly ownTemplate: string | undefined;
  readonly #binary: Binary;
  readonly #pool: Pool;
  readonly #repertoire = new Repertoire();
  readonly #formatChecks = new Map<StagePlan, Promise<boolean | undefined>>();
  #closed = false;

  constructor(readonly options: PuppetOptions) {
    this.label = options.label ?? options.binary;
    this.ownTemplate = options.templates.options.own;
    this.#binary = new Binary(options.binary, options.timeoutMs ?? 60_000);
    this.#pool = options.pool ?? new Pool(availableParallelism());
  }

  /** Hundreds of skipped bundled cases would bury those of the user's own template. The user's cases all get a result. */
  covers(subject: Subject): boolean {
    const { templates } = this.options;
    if (templates.options.own === undefined || !isBundled(subject.file)) return true;
    return subject.output !== undefined && templates.fits(subject);
  }

  async open(upcoming: readonly Subject[] = []): Promise<void> {
    await this.#binary.check();
    for (const subject of upcoming) {
      // A case that cannot run says so when its turn comes.
      const part = await this.#partOf(subject).catch(() => undefined);
      if (part && !("skipped" in part)) this.#repertoire.add(part);
    }
  }

  async observe(subject: Subject): Promise<Observation> {
    const part = await this.#verifiedPart(subject);
    if ("skipped" in part) return part;
    const plan = this.#repertoire.planFor(part.setting);
    return this.#inPool(plan, (lane) => perform(lane, part, this.options.stream ?? true));
  }

  async standaloneRepro(subject: Subject, mode: string): Promise<Exhibit> {
    const part = await this.#verifiedPart(subject);
    if ("skipped" in part) throw new ConformError(`${subject.id} cannot run on the puppet: ${part.skipped}`);
    return this.#inPool(this.#repertoire.planFor(part.setting), (lane) => exhibit(lane, part, mode));
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#pool.close(this.#binary);
  }

  /** A case that was still waiting for its template must not start a server after the run. */
  #inPool<T>(plan: StagePlan, task: (lane: Lane) => Promise<T>): Promise<T> {
    if (this.#closed) throw new ConformError("the run was stopped");
    return this.#pool.run(this.#binary, plan, task);
  }

  /** A case that names its format has its author's word for it. Any other format is only suggested by the template. */
  async #verifiedPart(subject: Subject): Promise<Part | Skipped> {
    const part = await this.#partOf(subject);
    if ("skipped" in part || isRequestOnly(part)) return part;
    const { format } = part.setting;
    const isNamed = subject.format !== undefined && !subject.recorded;
    const hasOwnTemplate = this.options.templates.options.own !== undefined;
    if (!format || (isNamed && !hasOwnTemplate)) return part;

    const plan = this.#repertoire.planFor(part.setting);
    const check =
      this.#formatChecks.get(plan) ??
      this.#inPool(plan, async (lane) => formatReadsRenderedCall((await lane.stage()).client, format));
    this.#formatChecks.set(plan, check);
    const formatVerified = await check;
    if (formatVerified !== false) return { ...part, setting: { ...part.setting, formatVerified } };
    if (isNamed)
      return {
        skipped: `The template looks like ${format.id}, but the server renders its calls in another format.`,
      };
    return this.#partIn(subject, { template: part.setting.template, formatVerified });
  }

  async #partOf(subject: Subject): Promise<Part | Skipped> {
    const { templates } = this.options;
    if (subject.recorded && "skipped" in subject.recorded)
      return { skipped: String(subject.recorded.skipped) };
    if (subject.output === undefined && subject.needsOutput)
      return {
        skipped: "Its fault lay in a reply whose raw output was not captured. Only a live server can run it.",
      };
    if (!templates.fits(subject))
      return {
        skipped: "Its output is written for another format or layout of calls than your template has.",
      };
    try {
      const template = await templates.templateFor(subject);
      return this.#partIn(subject, { template, format: formatOf(subject, templates.formats, template) });
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      if (subject.output === undefined)
        return subject.template === undefined ? noOutput(subject) : { skipped: error.message };
      // Few users have access to every gated model, and the rest of the corpus is still worth running.
      if (error instanceof TemplateRefused && isBundled(subject.file)) return { skipped: error.message };
      throw error;
    }
  }

  #partIn(subject: Subject, rendering: Pick<Setting, "template" | "format" | "formatVerified">): Part {
    const { model, serverArgs = [], stream = true, cuts = DEFAULT_CUTS, seed = 1 } = this.options;
    const setting = {
      ...rendering,
      serverArgs: [...subject.serverArgs, ...serverArgs],
      vocabulary: vocabularyFor(rendering.format, rendering.template, model),
    };
    if (subject.output === undefined) return answeringPlainly({ subject, setting });
    return partOf(subject, subject.output, setting, { cuts: stream ? cuts : 0, seed });
  }
}
