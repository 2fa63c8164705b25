import { availableParallelism } from "node:os";
import { isBundled } from "../../cases/bundled.js";
import type { Observation } from "../../core/observation.js";
import { DEFAULT_CUTS } from "../../core/options.js";
import type { Subject } from "../../core/subject.js";
import { Binary } from "../../engines/llama-cpp/puppet/binary.js";
import { formatReadsRenderedCall } from "../../engines/llama-cpp/puppet/format-check.js";
import { runWithAnyHistory } from "../../engines/llama-cpp/puppet/long-history.js";
import { Pool, type ServerSlot } from "../../engines/llama-cpp/puppet/pool.js";
import {
  buildStandaloneRepro,
  type StandaloneRepro,
} from "../../engines/llama-cpp/puppet/standalone-repro.js";
import { recogniseFormat } from "../../formats/subject-reading.js";
import type { PuppetPlan, TemplateConfig } from "../../puppet/plan.js";
import {
  answeringPlainly,
  buildScriptedCase,
  isRequestOnly,
  type ScriptedCase,
} from "../../puppet/scripted-case.js";
import { SharedVocabulary } from "../../puppet/shared-vocabulary.js";
import { vocabularyFor } from "../../puppet/special-tokens.js";
import { TemplateRefused } from "../../templates/hub.js";
import type { TemplateLibrary } from "../../templates/library.js";
import type { ModelHeader } from "../../templates/model-file.js";
import { ConformError } from "../../util/errors.js";
import type { Target } from "../target.js";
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
  readonly #sharedVocabulary = new SharedVocabulary();
  readonly #formatChecks = new Map<PuppetPlan, Promise<boolean | undefined>>();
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
      const scripted = await this.#scriptCase(subject).catch(() => undefined);
      if (scripted && !("skipped" in scripted)) this.#sharedVocabulary.add(scripted);
    }
  }

  async observe(subject: Subject): Promise<Observation> {
    const scripted = await this.#scriptVerified(subject);
    if ("skipped" in scripted) return scripted;
    const plan = this.#sharedVocabulary.planFor(scripted.config);
    const streams = (this.options.stream ?? true) && subject.onlyUpTo !== "whole";
    return this.#inPool(plan, (slot) => runWithAnyHistory(slot, scripted, streams));
  }

  async standaloneRepro(subject: Subject, mode: string): Promise<StandaloneRepro> {
    const scripted = await this.#scriptVerified(subject);
    if ("skipped" in scripted)
      throw new ConformError(`${subject.id} cannot run on the puppet: ${scripted.skipped}`);
    return this.#inPool(this.#sharedVocabulary.planFor(scripted.config), (slot) =>
      buildStandaloneRepro(slot, scripted, mode),
    );
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#pool.close(this.#binary);
  }

  /** A case that was still waiting for its template must not start a server after the run. */
  #inPool<T>(plan: PuppetPlan, task: (slot: ServerSlot) => Promise<T>): Promise<T> {
    if (this.#closed) throw new ConformError("the run was stopped");
    return this.#pool.run(this.#binary, plan, task);
  }

  /** A case that names its format has its author's word for it. Any other format is only suggested by the template. */
  async #scriptVerified(subject: Subject): Promise<ScriptedCase | Skipped> {
    const scripted = await this.#scriptCase(subject);
    if ("skipped" in scripted || isRequestOnly(scripted)) return scripted;
    const { format } = scripted.config;
    const isNamed = subject.format !== undefined && !subject.recorded;
    const hasOwnTemplate = this.options.templates.options.own !== undefined;
    if (!format || (isNamed && !hasOwnTemplate)) return scripted;

    const plan = this.#sharedVocabulary.planFor(scripted.config);
    const check =
      this.#formatChecks.get(plan) ??
      this.#inPool(plan, async (slot) => formatReadsRenderedCall((await slot.server()).client, format));
    this.#formatChecks.set(plan, check);
    const formatVerified = await check;
    if (formatVerified !== false) return { ...scripted, config: { ...scripted.config, formatVerified } };
    if (isNamed)
      return {
        skipped: `The template looks like ${format.id}, but the server renders its calls in another format.`,
      };
    return this.#scriptWith(subject, { template: scripted.config.template, formatVerified });
  }

  async #scriptCase(subject: Subject): Promise<ScriptedCase | Skipped> {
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
      return this.#scriptWith(subject, {
        template,
        format: recogniseFormat(subject, templates.formats, template),
      });
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      if (subject.output === undefined)
        return subject.template === undefined ? noOutput(subject) : { skipped: error.message };
      // Few users have access to every gated model, and the rest of the corpus is still worth running.
      if (error instanceof TemplateRefused && isBundled(subject.file)) return { skipped: error.message };
      throw error;
    }
  }

  #scriptWith(
    subject: Subject,
    rendering: Pick<TemplateConfig, "template" | "format" | "formatVerified">,
  ): ScriptedCase {
    const { model, serverArgs = [], stream = true, cuts = DEFAULT_CUTS, seed = 1 } = this.options;
    const config = {
      ...rendering,
      serverArgs: [...subject.serverArgs, ...serverArgs],
      vocabulary: vocabularyFor(rendering.format, rendering.template, model),
    };
    if (subject.output === undefined) return answeringPlainly({ subject, config });
    return buildScriptedCase(subject, subject.output, config, {
      cuts: stream && !subject.onlyUpTo ? cuts : 0,
      seed,
    });
  }
}
