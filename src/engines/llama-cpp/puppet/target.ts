import { availableParallelism } from "node:os";
import type { Observation, Observed, Skipped } from "../../../core/observation.js";
import { declaredTools } from "../../../core/request.js";
import type { EngineIdentity, Finding } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import type { Format } from "../../../formats/format.js";
import { writesExactly } from "../../../formats/rewrite.js";
import { readOutput, recogniseFormat, startsInThinking } from "../../../formats/subject-reading.js";
import { hasHabits, type ProbeFailure, probeTemplate } from "../../../oracle/probe.js";
import { type Rendering, renderWithAsync } from "../../../oracle/rendering.js";
import type { TemplateWriter } from "../../../oracle/writer.js";
import type { PuppetPlan, TemplateConfig } from "../../../puppet/plan.js";
import { readTimeoutMs, shouldStream } from "../../../puppet/run-options.js";
import {
  buildScriptedCase,
  isRequestOnly,
  type ScriptedCase,
  scriptSubject,
} from "../../../puppet/scripted-case.js";
import { SharedVocabulary } from "../../../puppet/shared-vocabulary.js";
import type { ReproFiles, Target } from "../../../replay/target.js";
import {
  coversWithTemplate,
  findTemplateToRun,
  OTHER_FORMAT,
} from "../../../replay/targets/case-template.js";
import type { CreateEngineTarget, EngineTargetRequest } from "../../../replay/targets/engine-target.js";
import { localWriter } from "../../../replay/targets/local-writer.js";
import { templatesFolder } from "../../../replay/targets/options.js";
import { TemplateLibrary } from "../../../templates/library.js";
import { ConformError } from "../../../util/errors.js";
import { remember } from "../../../util/remember.js";
import { type Lease, Pool } from "../../pool.js";
import { Binary } from "./binary.js";
import { examineRefusal } from "./format-refusal.js";
import { runWithAnyHistory } from "./long-history.js";
import { launchPuppets, type PuppetServer } from "./puppet-server.js";
import { listReproFiles } from "./repro.js";
import { renderingPlan, renderOnServer } from "./server-renderer.js";
import { sortUserFlags } from "./user-flags.js";

/** A second server for one template pays for its start only with this many cases waiting. */
const WORTH_ANOTHER_SERVER = 6;
/** Servers kept for templates whose cases may still come. */
const SPARE_SERVERS = 4;

/** Runs the user's own llama-server on a model that says the case's raw output. */
class PuppetTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly ownTemplate: string | undefined;
  readonly #templates: TemplateLibrary;
  /** The user's own flags. They come after a case's, and so win. */
  readonly #serverArgs: string[];
  readonly #sharedVocabulary = new SharedVocabulary();
  readonly #probes = new Map<string, Promise<TemplateWriter | ProbeFailure>>();

  constructor(
    readonly request: EngineTargetRequest,
    readonly binary: Binary,
    readonly servers: Lease<PuppetPlan, PuppetServer>,
  ) {
    const { label, options, formats, own } = request;
    this.label = label;
    this.ownTemplate = own?.text;
    this.#templates = new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text });
    this.#serverArgs = sortUserFlags(options.serverArgs ?? []).passed;
  }

  covers(subject: Subject): boolean {
    return coversWithTemplate(subject, this.#templates);
  }

  async open(upcoming: readonly Subject[] = []): Promise<void> {
    await this.binary.check();
    for (const subject of upcoming) {
      // A case that cannot run says so when its turn comes.
      const scripted = await this.#scriptCase(subject).catch(() => undefined);
      if (scripted && !("skipped" in scripted)) this.#sharedVocabulary.add(scripted);
    }
  }

  identify(): Promise<EngineIdentity> {
    return this.binary.identify();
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
    return remember(this.#probes, template, () => this.#probeOnServer(template));
  }

  async reproFiles(subject: Subject, mode: string, finding?: Finding): Promise<ReproFiles> {
    const scripted = await this.#scriptCase(subject);
    if ("skipped" in scripted)
      throw new ConformError(`${subject.id} cannot run on the puppet: ${scripted.skipped}`);
    return this.servers.run(this.#sharedVocabulary.planFor(scripted.config), (slot) =>
      listReproFiles(slot, scripted, mode, finding),
    );
  }

  close(): Promise<void> {
    return this.servers.close();
  }

  #run(
    scripted: ScriptedCase,
    streams = shouldStream(scripted.subject, this.request.options),
  ): Promise<Observation> {
    const plan = this.#sharedVocabulary.planFor(scripted.config);
    return this.servers.run(plan, (slot) => runWithAnyHistory(slot, scripted, streams));
  }

  async #probeOnServer(template: string): Promise<TemplateWriter | ProbeFailure> {
    await this.binary.check();
    const plan = renderingPlan(template, this.#serverArgs);
    const perform = <T>(work: Rendering<T>): Promise<T> =>
      this.servers.run(plan, async (slot) =>
        renderWithAsync(async (request) => renderOnServer((await slot.server()).client, request), work),
      );
    const habits = await perform(probeTemplate(template)).catch((error) => {
      // A server that cannot parse the template does not start.
      if (error instanceof ConformError) return { error: error.message };
      throw error;
    });
    if (!hasHabits(habits)) return habits;
    this.request.formats.learn(habits);
    return { renderer: this.label, isServer: true, habits, perform };
  }

  /** Our own renderer comes first, since it needs no server. */
  async *#writers(template: string): AsyncGenerator<TemplateWriter> {
    const local = localWriter(template, this.request.formats);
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
    const { formats } = this.request;
    const isNamed = subject.format !== undefined && !subject.recorded;
    if (isNamed || subject.output === undefined) return recogniseFormat(subject, formats, template);
    if (!formats.readTemplate(template).local) await this.probeTemplate(template);
    const { probed, format } = formats.readTemplate(template);
    return hasHabits(probed) && !format ? undefined : recogniseFormat(subject, formats, template);
  }

  async #scriptCase(subject: Subject): Promise<ScriptedCase | Skipped> {
    if (subject.recorded && "skipped" in subject.recorded)
      return { skipped: String(subject.recorded.skipped) };
    if (subject.output === undefined && subject.needsOutput)
      return {
        skipped: "Its fault lay in a reply whose raw output was not captured. Only a live server can run it.",
      };
    const { ownTemplate } = this;
    if (ownTemplate !== undefined && !this.request.formats.readTemplate(ownTemplate).local)
      await this.probeTemplate(ownTemplate);
    if (!this.#templates.fits(subject)) return OTHER_FORMAT;
    const template = await findTemplateToRun(subject, this.#templates);
    if (typeof template !== "string") return template;
    return this.#scriptWith(subject, { template, format: await this.#findFormat(subject, template) });
  }

  #scriptWith(subject: Subject, rendering: Pick<TemplateConfig, "template" | "format">): ScriptedCase {
    const { own, options } = this.request;
    const serverArgs = [...subject.serverArgs, ...this.#serverArgs];
    return scriptSubject(subject, { ...rendering, serverArgs, model: own?.model }, options);
  }
}

export function shareServers(jobs = availableParallelism()): CreateEngineTarget {
  const pool = new Pool<PuppetPlan, PuppetServer>({
    jobs,
    spare: SPARE_SERVERS,
    worthAnotherServer: WORTH_ANOTHER_SERVER,
  });
  // The doctor has a target for each template and set of flags. They ask their binary only once what it is.
  const binaries = new Map<string, Binary>();
  return (request) => {
    const binary = remember(binaries, request.location, () => new Binary(request.location));
    const servers = pool.lease(launchPuppets(binary, readTimeoutMs(request.options)));
    return { target: new PuppetTarget(request, binary, servers) };
  };
}
