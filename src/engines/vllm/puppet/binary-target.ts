// `--vllm BIN`: the user's own vLLM, started as a render server once for each set of parsers.

import type { Observation, Skipped } from "../../../core/observation.js";
import type { EngineIdentity } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import { recogniseFormat } from "../../../formats/subject-reading.js";
import { readTimeoutMs } from "../../../puppet/run-options.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import type { Target } from "../../../replay/target.js";
import {
  coversWithTemplate,
  findTemplateToRun,
  OTHER_FORMAT,
} from "../../../replay/targets/case-template.js";
import type { EngineTargetRequest } from "../../../replay/targets/engine-target.js";
import { needsLlamaFlags, ParserChoice } from "../../../replay/targets/named-parsers.js";
import { templatesFolder } from "../../../replay/targets/options.js";
import { noOutput } from "../../../replay/targets/scripted.js";
import { scriptInPieces } from "../../../replay/targets/streamed-script.js";
import { TemplateLibrary } from "../../../templates/library.js";
import { ConformError } from "../../../util/errors.js";
import { parserFlags } from "../../parser-flags.js";
import type { Lease } from "../../pool.js";
import type { ServerProcess } from "../../server-process.js";
import { VllmClient } from "../client.js";
import { VLLM_ALIASES, VLLM_PARSERS, VLLM_PASSED_FLAGS } from "../parsers.js";
import { vllmTraits } from "../traits.js";
import { WeightlessModel } from "./model-folder.js";
import { NotInstalled, type RenderPlan } from "./render-server.js";
import type { RenderServers } from "./render-servers.js";
import { listReproFiles } from "./repro.js";
import { findLostConnection, type Renderer, runOnRenderer, type VllmRun } from "./run-case.js";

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

export class VllmBinaryTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly ownTemplate: string | undefined;
  readonly choice: ParserChoice;
  readonly #templates: TemplateLibrary;
  readonly #lease: Lease<RenderPlan, ServerProcess>;

  constructor(
    readonly request: EngineTargetRequest,
    readonly servers: RenderServers,
  ) {
    const { label, options, formats, own } = request;
    this.label = label;
    this.#lease = servers.lease();
    this.ownTemplate = own?.text;
    this.choice = new ParserChoice(TABLE, request);
    this.#templates = new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text });
  }

  covers(subject: Subject): boolean {
    return coversWithTemplate(subject, this.#templates);
  }

  /** Only a start shows whether it is installed and new enough. The first case would have needed that start anyway. */
  async open(upcoming: readonly Subject[] = []): Promise<void> {
    for (const subject of upcoming) {
      const job = await this.#plan(subject).catch(() => undefined);
      if (!job || "skipped" in job) continue;
      return this.#lease
        .run(job.plan, async (slot) => void (await slot.server()))
        .catch((error) => {
          if (error instanceof NotInstalled) throw error;
        });
    }
  }

  async identify(): Promise<EngineIdentity> {
    return { name: vllmTraits.title, version: this.servers.version };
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

  close(): Promise<void> {
    return this.#lease.close();
  }

  #run({ scripted, plan, template }: Job): Promise<VllmRun> {
    const { model, args } = plan;
    return this.#lease.run(plan, async (slot) => {
      const server = await slot.server();
      const renderer: Renderer = {
        client: new VllmClient(server.url, { timeoutMs: readTimeoutMs(this.request.options) }),
        args,
        template,
        showsPrompt: !model.isHarmony,
        encode: async (pieces, text) =>
          [...pieces, ...(text === undefined ? [] : [{ text, kind: "marker" } as const])].map((piece) =>
            model.encode(piece),
          ),
      };
      const run = await runOnRenderer(renderer, scripted);
      // A parser that hangs would hold up every later case.
      if (findLostConnection(run)) await server.stop();
      return run;
    });
  }

  async #plan(subject: Subject): Promise<Job | Skipped> {
    const { formats } = this.request;
    if (subject.output === undefined && subject.needsOutput) return noOutput(subject);
    if (!this.#templates.fits(subject)) return OTHER_FORMAT;
    const refusal =
      needsLlamaFlags(subject) ?? this.choice.refuse(subject, recogniseFormat(subject, formats));
    if (refusal) return refusal;
    const template = await findTemplateToRun(subject, this.#templates);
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
    const plan = this.servers.share({ model, args });
    return { scripted, plan, template: renderer || model.isHarmony ? undefined : template };
  }
}
