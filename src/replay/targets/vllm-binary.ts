// `--vllm BIN`: the user's own vLLM, started as a render server once for each set of parsers.
import { availableParallelism } from "node:os";
import { isBundled } from "../../cases/bundled.js";
import type { Observation } from "../../core/observation.js";
import { ignore } from "../../core/options.js";
import type { EngineIdentity } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { VllmClient } from "../../engines/vllm/client.js";
import { VLLM_ALIASES, VLLM_PARSERS, VLLM_PASSED_FLAGS } from "../../engines/vllm/parsers.js";
import { WeightlessModel } from "../../engines/vllm/puppet/model-folder.js";
import { RenderPool } from "../../engines/vllm/puppet/pool.js";
import { NotInstalled, type RenderPlan, startRenderServer } from "../../engines/vllm/puppet/render-server.js";
import { listReproFiles } from "../../engines/vllm/puppet/repro.js";
import { type Renderer, runOnRenderer, type VllmRun } from "../../engines/vllm/puppet/run-case.js";
import { vllmTraits } from "../../engines/vllm/traits.js";
import { recogniseFormat } from "../../formats/subject-reading.js";
import type { ScriptedCase } from "../../puppet/scripted-case.js";
import { TemplateRefused } from "../../templates/hub.js";
import { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import type { Target } from "../target.js";
import { parserFlags } from "./engine-flags.js";
import type { EngineTargetRequest } from "./engine-target.js";
import { needsLlamaFlags, ParserChoice } from "./named-parsers.js";
import { templatesFolder } from "./options.js";
import { Scratch } from "./scratch.js";
import { noOutput } from "./scripted.js";
import { findEndToken, scriptInPieces } from "./streamed-script.js";

/** Each render server holds a gigabyte. */
const MAX_DEFAULT_JOBS = 4;

const TABLE = {
  title: vllmTraits.title,
  rows: VLLM_PARSERS,
  aliases: VLLM_ALIASES,
  passedFlags: VLLM_PASSED_FLAGS,
};

interface Job {
  scripted: ScriptedCase;
  plan: RenderPlan;
  /** Undefined where vLLM writes this model's prompt without one. */
  template?: string;
}

type Skipped = { skipped: string };

export class VllmBinaryTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly ownTemplate: string | undefined;
  readonly choice: ParserChoice;
  readonly #templates: TemplateLibrary;
  readonly #scratch = new Scratch();
  readonly #pool: RenderPool;
  #version: string | undefined;

  /** Each request brings its template, so a target for another one can use the servers of `sibling`. */
  constructor(
    readonly request: EngineTargetRequest,
    sibling?: VllmBinaryTarget,
  ) {
    const { location, label, options, formats, own } = request;
    const { jobs = Math.min(availableParallelism(), MAX_DEFAULT_JOBS), onProgress = ignore } = options;
    this.label = label;
    this.ownTemplate = own?.text;
    this.choice = new ParserChoice(TABLE, request);
    this.#templates = new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text });
    this.#pool = sibling
      ? sibling.#pool
      : new RenderPool(async (plan, onSpawn) => {
          onProgress(`Starting ${label} with ${plan.args.join(" ")}`);
          const server = await startRenderServer(location, plan, this.#scratch, onSpawn);
          this.#version ??= await this.#connect(server).version();
          return server;
        }, jobs);
  }

  covers(subject: Subject): boolean {
    if (this.ownTemplate === undefined || !isBundled(subject.file)) return true;
    return subject.output !== undefined && this.#templates.fits(subject);
  }

  /** Only a start shows whether it is installed and new enough. The first case would have needed that start anyway. */
  async open(upcoming: readonly Subject[] = []): Promise<void> {
    for (const subject of upcoming) {
      const job = await this.#plan(subject).catch(() => undefined);
      if (!job || "skipped" in job) continue;
      return this.#pool
        .run(job.plan, async () => {})
        .catch((error) => {
          if (error instanceof NotInstalled) throw error;
        });
    }
  }

  async identify(): Promise<EngineIdentity> {
    return { name: vllmTraits.title, version: this.#version };
  }

  async observe(subject: Subject): Promise<Observation> {
    const job = await this.#plan(subject);
    return "skipped" in job ? job : (await this.#run(job)).observation;
  }

  async reproFiles(subject: Subject, mode: string): Promise<Map<string, string>> {
    const job = await this.#plan(subject);
    if ("skipped" in job) throw new ConformError(`${subject.id} cannot run on vLLM: ${job.skipped}`);
    return listReproFiles(job.plan, job.template, await this.#run(job), mode);
  }

  async close(): Promise<void> {
    await this.#pool.close();
    this.#scratch.remove();
  }

  #connect({ url }: { url: URL }): VllmClient {
    return new VllmClient(url, { timeoutMs: (this.request.options.timeout ?? 60) * 1000 });
  }

  #run({ scripted, plan, template }: Job): Promise<VllmRun> {
    const { model, args } = plan;
    return this.#pool.run(plan, async (server) => {
      const renderer: Renderer = {
        client: this.#connect(server),
        args,
        template,
        showsPrompt: !model.isHarmony,
        encode: async (pieces, text) =>
          [...pieces, ...(text === undefined ? [] : [{ text, kind: "marker" } as const])].map((piece) =>
            model.encode(piece),
          ),
      };
      const run = await runOnRenderer(renderer, scripted, findEndToken(scripted));
      const { observation } = run;
      // A parser that hangs would hold up every later case.
      if (
        "attempts" in observation &&
        observation.attempts.some(({ failure }) => failure?.kind === "connection")
      )
        await server.stop("SIGKILL");
      return run;
    });
  }

  async #findTemplate(subject: Subject): Promise<string | Skipped> {
    try {
      return await this.#templates.templateFor(subject);
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      if (subject.output === undefined) return noOutput(subject);
      const mayBeMissing = error instanceof TemplateRefused || subject.tags.includes("fault");
      if (mayBeMissing && isBundled(subject.file)) return { skipped: error.message };
      throw error;
    }
  }

  async #plan(subject: Subject): Promise<Job | Skipped> {
    const { formats } = this.request;
    if (subject.output === undefined && subject.needsOutput) return noOutput(subject);
    if (!this.#templates.fits(subject))
      return {
        skipped: "Its output is written for another format or layout of calls than your template has.",
      };
    const refusal =
      needsLlamaFlags(subject) ?? this.choice.refuse(subject, recogniseFormat(subject, formats));
    if (refusal) return refusal;
    const template = await this.#findTemplate(subject);
    if (typeof template !== "string") return template;

    const format = recogniseFormat(subject, formats, template);
    const scripted = scriptInPieces(subject, { format, template }, this.request);
    const parsers = this.choice.choose(scripted);
    if ("skipped" in parsers) return parsers;
    const renderer = this.choice.flags.templateFile === undefined ? parsers.renderer : undefined;
    const args = [
      ...parserFlags(parsers),
      ...(renderer ? ["--tokenizer-mode", renderer] : []),
      ...this.choice.flags.passed,
    ];
    const endTokens = [
      ...new Set([...(format?.endTokens ?? []), ...(subject.endToken ? [subject.endToken] : [])]),
    ];
    const model = new WeightlessModel(scripted.config.vocabulary, endTokens, format?.id);
    return { scripted, plan: { model, args }, template: renderer || model.isHarmony ? undefined : template };
  }
}
