import { formatOf } from "../../assert/trial.js";
import { findTemplate } from "../../cases/templates.js";
import type { Registry } from "../../formats/registry.js";
import { helpOf } from "../../llama/process.js";
import { ConformError } from "../../model/errors.js";
import type { Observation } from "../../model/observation.js";
import type { Subject } from "../../model/subject.js";
import { clip } from "../../model/text.js";
import { Performance } from "../puppet/performance.js";
import { basicPlan, type Setting } from "../puppet/plan.js";
import { type Binary, Stage, type StagePlan } from "../puppet/stage.js";
import type { Target } from "../target.js";
import { NO_OUTPUT } from "./reference.js";

/** Servers kept running, one for each recent template. */
const MAX_STAGES = 4;

export interface PuppetOptions {
  binary: string;
  label?: string;
  templatesDir?: string;
  /** The longest silence to wait through, before the server counts as hung. */
  timeoutMs?: number;
}

/** Runs the user's own llama-server on a model that says the case's raw output. */
export class PuppetTarget implements Target {
  readonly label: string;
  readonly #binary: Binary;
  /** The most recently used comes last. */
  readonly #stages = new Map<string, Stage>();

  constructor(
    readonly options: PuppetOptions,
    readonly formats: Registry,
  ) {
    this.label = options.label ?? options.binary;
    this.#binary = { path: options.binary, help: "", timeoutMs: options.timeoutMs ?? 60_000 };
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
    if (subject.output === undefined) return { skipped: subject.recorded?.note ?? NO_OUTPUT };
    const template = subject.recorded?.template ?? this.#template(subject);
    const setting = {
      template,
      serverArgs: subject.serverArgs,
      format: formatOf(subject, this.formats, template),
    };
    return new Performance(subject, subject.output, setting, (plan) => this.#stage(setting, plan)).run();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#stages.values()].map((stage) => stage.stop()));
    this.#stages.clear();
  }

  #template(subject: Subject): string {
    const { templatesDir } = this.options;
    const name = subject.template ?? formatOf(subject, this.formats)?.template.file;
    if (name === undefined)
      throw new ConformError(`${subject.file}: the puppet needs a template or a format`);
    const template = findTemplate(name, subject.file, templatesDir);
    if (template !== undefined) return template;
    const where = templatesDir
      ? `beside the case or in ${templatesDir}`
      : "beside the case. Name its folder with --templates DIR";
    throw new ConformError(`the template ${name} is not ${where}`);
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
