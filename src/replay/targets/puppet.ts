import { availableParallelism } from "node:os";
import { isBundled } from "../../cases/bundled.js";
import type { Observation, Observed } from "../../core/observation.js";
import { DEFAULT_CUTS } from "../../core/options.js";
import { declaredTools } from "../../core/request.js";
import type { EngineIdentity } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { Binary } from "../../engines/llama-cpp/puppet/binary.js";
import { runWithAnyHistory } from "../../engines/llama-cpp/puppet/long-history.js";
import { Pool, type ServerSlot } from "../../engines/llama-cpp/puppet/pool.js";
import { renderingPlan, renderOnServer } from "../../engines/llama-cpp/puppet/server-renderer.js";
import {
  buildStandaloneRepro,
  type StandaloneRepro,
} from "../../engines/llama-cpp/puppet/standalone-repro.js";
import type { Format } from "../../formats/format.js";
import { writesExactly } from "../../formats/rewrite.js";
import { readOutput, recogniseFormat, startsInThinking } from "../../formats/subject-reading.js";
import { hasHabits, type ProbeFailure, probeTemplate } from "../../oracle/probe.js";
import { type Rendering, renderWithAsync } from "../../oracle/rendering.js";
import type { TemplateWriter } from "../../oracle/writer.js";
import type { PuppetPlan, TemplateConfig } from "../../puppet/plan.js";
import {
  answeringPlainly,
  buildScriptedCase,
  isRequestOnly,
  type ScriptedCase,
} from "../../puppet/scripted-case.js";
import { SharedVocabulary } from "../../puppet/shared-vocabulary.js";
import { endingWith, vocabularyFor } from "../../puppet/special-tokens.js";
import { TemplateRefused } from "../../templates/hub.js";
import type { TemplateLibrary } from "../../templates/library.js";
import type { ModelHeader } from "../../templates/model-file.js";
import { ConformError } from "../../util/errors.js";
import type { Target } from "../target.js";
import { examineRefusal } from "./format-refusal.js";
import { readLlamaIdentity } from "./llama-identity.js";
import { localWriter } from "./local-writer.js";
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
  readonly #probes = new Map<string, Promise<TemplateWriter | ProbeFailure>>();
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

  async identify(): Promise<EngineIdentity> {
    return readLlamaIdentity(await this.#binary.fetchVersion());
  }

  async observe(subject: Subject): Promise<Observation> {
    const scripted = await this.#scriptCase(subject);
    if ("skipped" in scripted) return scripted;
    const first = await this.#run(scripted);
    if ("skipped" in first || isRequestOnly(scripted)) return first;
    const observation = await this.#examineRefusal(scripted, first);
    if ("skipped" in observation || !scripted.config.format?.derived) return observation;
    return { ...observation, isTemplatesOwn: await this.#isTemplatesOwn(scripted) };
  }

  probeTemplate(template: string): Promise<TemplateWriter | ProbeFailure> {
    const probe = this.#probes.get(template) ?? this.#probeOnServer(template);
    this.#probes.set(template, probe);
    return probe;
  }

  async standaloneRepro(subject: Subject, mode: string): Promise<StandaloneRepro> {
    const scripted = await this.#scriptCase(subject);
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

  #run(scripted: ScriptedCase, wantsStreams = this.options.stream ?? true): Promise<Observation> {
    const streams = wantsStreams && scripted.subject.onlyUpTo !== "whole";
    const plan = this.#sharedVocabulary.planFor(scripted.config);
    return this.#inPool(plan, (slot) => runWithAnyHistory(slot, scripted, streams));
  }

  async #probeOnServer(template: string): Promise<TemplateWriter | ProbeFailure> {
    await this.#binary.check();
    const plan = renderingPlan(template, this.options.serverArgs ?? []);
    const perform = <T>(work: Rendering<T>): Promise<T> =>
      this.#inPool(plan, async (slot) =>
        renderWithAsync(async (request) => renderOnServer((await slot.server()).client, request), work),
      );
    const habits = await perform(probeTemplate(template)).catch((error) => {
      // A server that cannot parse the template does not start.
      if (error instanceof ConformError) return { error: error.message };
      throw error;
    });
    if (!hasHabits(habits)) return habits;
    this.options.templates.formats.learn(habits);
    return { renderer: this.label, isServer: true, habits, perform };
  }

  /** Our own renderer comes first, since it needs no server. */
  async *#writers(template: string): AsyncGenerator<TemplateWriter> {
    const local = localWriter(template, this.options.templates.formats);
    if (local) yield local;
    const onServer = await this.probeTemplate(template);
    if ("habits" in onServer) yield onServer;
  }

  async #isTemplatesOwn({ subject, output, config, reading }: ScriptedCase): Promise<boolean> {
    if (!reading) return false;
    const tools = declaredTools(subject.request);
    for await (const { habits, perform } of this.#writers(config.template))
      if (await perform(writesExactly(habits, output, reading.reply, tools))) return true;
    return false;
  }

  /** Where the grammar takes another spelling of the template's own output, that spelling is what gets judged. */
  async #examineRefusal({ subject, output, config }: ScriptedCase, observed: Observed): Promise<Observation> {
    const { refusal } = observed;
    const { format, template } = config;
    if (!refusal || !format) return observed;
    const examined = await examineRefusal({
      request: subject.request,
      output,
      refusal,
      format,
      writers: this.#writers(template),
      read: (text) => readOutput(subject, format, text, startsInThinking(subject, format), subject.cutOff),
      tryOutput: async (text) => {
        const tried = await this.#run(buildScriptedCase(subject, text, config, { cuts: 0, seed: 0 }), false);
        return "skipped" in tried ? refusal : tried.refusal;
      },
    });
    if (!examined) return observed;
    const { formatRefusal, accepted } = examined;
    // A real model would be stopped at the same place, and get the same reply.
    if (refusal.onlyClosingLeft) return { ...observed, refusal: undefined, formatRefusal };
    const judged =
      accepted === undefined
        ? observed
        : await this.#run(this.#scriptWith({ ...subject, output: accepted }, config));
    return { ...judged, formatRefusal };
  }

  /** A case that names its format has its author's word for it. For any other, the template must write calls that it reads. */
  async #findFormat(subject: Subject, template: string): Promise<Format | undefined> {
    const { formats } = this.options.templates;
    const isNamed = subject.format !== undefined && !subject.recorded;
    if (isNamed || subject.output === undefined) return recogniseFormat(subject, formats, template);
    if (!formats.readTemplate(template).local) await this.probeTemplate(template);
    const { probed, format } = formats.readTemplate(template);
    return hasHabits(probed) && !format ? undefined : recogniseFormat(subject, formats, template);
  }

  async #scriptCase(subject: Subject): Promise<ScriptedCase | Skipped> {
    const { templates } = this.options;
    if (subject.recorded && "skipped" in subject.recorded)
      return { skipped: String(subject.recorded.skipped) };
    if (subject.output === undefined && subject.needsOutput)
      return {
        skipped: "Its fault lay in a reply whose raw output was not captured. Only a live server can run it.",
      };
    const { ownTemplate } = this;
    if (ownTemplate !== undefined && !templates.formats.readTemplate(ownTemplate).local)
      await this.probeTemplate(ownTemplate);
    if (!templates.fits(subject))
      return {
        skipped: "Its output is written for another format or layout of calls than your template has.",
      };
    try {
      const template = await templates.templateFor(subject);
      return this.#scriptWith(subject, {
        template,
        format: await this.#findFormat(subject, template),
      });
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      if (subject.output === undefined)
        return subject.template === undefined ? noOutput(subject) : { skipped: error.message };
      // Few users have every gated model, or every template with a known fault. The rest of the corpus is still worth running.
      const mayBeMissing = error instanceof TemplateRefused || subject.tags.includes("fault");
      if (mayBeMissing && isBundled(subject.file)) return { skipped: error.message };
      throw error;
    }
  }

  #scriptWith(subject: Subject, rendering: Pick<TemplateConfig, "template" | "format">): ScriptedCase {
    const { model, serverArgs = [], stream = true, cuts = DEFAULT_CUTS, seed = 1 } = this.options;
    const config = {
      ...rendering,
      serverArgs: [...subject.serverArgs, ...serverArgs],
      vocabulary: endingWith(vocabularyFor(rendering.format, rendering.template, model), subject.endToken),
    };
    if (subject.output === undefined) return answeringPlainly({ subject, config });
    return buildScriptedCase(subject, subject.output, config, {
      cuts: stream && !subject.onlyUpTo ? cuts : 0,
      seed,
    });
  }
}
