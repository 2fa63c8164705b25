import { formatOf } from "../../assert/trial.js";
import { isBundled } from "../../cases/bundled.js";
import { helpOf } from "../../llama/process.js";
import { ConformError } from "../../model/errors.js";
import type { Observation } from "../../model/observation.js";
import type { Subject } from "../../model/subject.js";
import { clip } from "../../model/text.js";
import { Performance } from "../puppet/performance.js";
import { basicPlan, type Setting } from "../puppet/plan.js";
import { type Binary, Stage, type StagePlan } from "../puppet/stage.js";
import type { Target } from "../target.js";
import { TemplateRefused } from "../templates/hub.js";
import type { TemplateLibrary } from "../templates/library.js";
import { noOutput } from "./scripted.js";

/** Servers kept running, one for each recent template. */
const MAX_STAGES = 4;

export interface PuppetOptions {
  binary: string;
  label?: string;
  templates: TemplateLibrary;
  /** The longest silence to wait through, before the server counts as hung. */
  timeoutMs?: number;
}

/** Runs the user's own llama-server on a model that says the case's raw output. */
export class PuppetTarget implements Target {
  readonly label: string;
  readonly #binary: Binary;
  /** The most recently used comes last. */
  readonly #stages = new Map<string, Stage>();

  constructor(readonly options: PuppetOptions) {
    this.label = options.label ?? options.binary;
    this.#binary = { path: options.binary, help: "", timeoutMs: options.timeoutMs ?? 60_000 };
  }

  covers(subject: Subject): boolean {
    return this.options.templates.fits(subject);
  }

  async open(): Promise<void> {
    const { path } = this.#binary;
    this.#binary.help = await helpOf([path]);
    if (!this.#binary.help.includes("--jinja")) {
      const said = clip(this.#binary.help.trim().split("\n")[0] ?? "", 200);
      throw new ConformError(
        `${path} does not run as a llama-server with --jinja${said && `. Its --help says: ${said}`}`,
      );
    }
  }

  async observe(subject: Subject): Promise<Observation> {
    if (subject.output === undefined) return noOutput(subject);
    const { templates } = this.options;
    const template = await templates.templateFor(subject).catch((error) => {
      // Few users have access to every gated model, and the rest of the corpus is still worth running.
      if (error instanceof TemplateRefused && isBundled(subject.file)) return error;
      throw error;
    });
    if (typeof template !== "string") return { skipped: template.message };
    const setting = {
      template,
      serverArgs: subject.serverArgs,
      format: formatOf(subject, templates.formats, template),
    };
    return new Performance(subject, subject.output, setting, (plan) => this.#stage(setting, plan)).run();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#stages.values()].map((stage) => stage.stop()));
    this.#stages.clear();
  }

  async #stage(setting: Setting, plan?: StagePlan): Promise<Stage> {
    const key = JSON.stringify([setting.format?.id, setting.serverArgs, setting.template]);
    let stage = this.#stages.get(key);
    this.#stages.delete(key);
    if (!stage?.server.alive || plan) {
      await stage?.stop();
      stage = await Stage.start(this.#binary, plan ?? stage?.plan ?? basicPlan(setting));
    }
    this.#stages.set(key, stage);
    for (const [oldKey, old] of [...this.#stages].slice(0, -MAX_STAGES)) {
      this.#stages.delete(oldKey);
      await old.stop();
    }
    return stage;
  }
}
