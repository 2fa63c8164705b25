import { availableParallelism } from "node:os";
import { formatOf } from "../../assert/trial.js";
import { isBundled } from "../../cases/bundled.js";
import { ConformError } from "../../model/errors.js";
import type { Observation } from "../../model/observation.js";
import type { Subject } from "../../model/subject.js";
import { Binary } from "../puppet/binary.js";
import { type Exhibit, exhibit } from "../puppet/exhibit.js";
import { type Part, partOf } from "../puppet/part.js";
import { perform } from "../puppet/performance.js";
import { Pool } from "../puppet/pool.js";
import { Repertoire } from "../puppet/repertoire.js";
import { vocabularyFor } from "../puppet/tokens.js";
import type { Target } from "../target.js";
import { TemplateRefused } from "../templates/hub.js";
import type { TemplateLibrary } from "../templates/library.js";
import type { ModelHeader } from "../templates/model-file.js";
import { noOutput } from "./scripted.js";

export const DEFAULT_CUTS = 2;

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
  readonly #binary: Binary;
  readonly #pool: Pool;
  readonly #repertoire = new Repertoire();

  constructor(readonly options: PuppetOptions) {
    this.label = options.label ?? options.binary;
    this.#binary = new Binary(options.binary, options.timeoutMs ?? 60_000);
    this.#pool = options.pool ?? new Pool(availableParallelism());
  }

  covers(subject: Subject): boolean {
    return this.options.templates.fits(subject);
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
    const part = await this.#partOf(subject);
    if ("skipped" in part) return part;
    const plan = this.#repertoire.planFor(part.setting);
    return this.#pool.run(this.#binary, plan, (lane) => perform(lane, part, this.options.stream ?? true));
  }

  /** The files and the request behind the attempt with this mode. */
  async exhibit(subject: Subject, mode = "whole"): Promise<Exhibit> {
    const part = await this.#partOf(subject);
    if ("skipped" in part) throw new ConformError(`${subject.id} cannot run on the puppet: ${part.skipped}`);
    return this.#pool.run(this.#binary, this.#repertoire.planFor(part.setting), (lane) =>
      exhibit(lane, part, mode),
    );
  }

  close(): Promise<void> {
    return this.#pool.close(this.#binary);
  }

  async #partOf(subject: Subject): Promise<Part | { skipped: string }> {
    if (subject.output === undefined) return noOutput(subject);
    const { templates, model, serverArgs = [], stream = true, cuts = DEFAULT_CUTS, seed = 1 } = this.options;
    const template = await templates.templateFor(subject).catch((error) => {
      // Few users have access to every gated model, and the rest of the corpus is still worth running.
      if (error instanceof TemplateRefused && isBundled(subject.file)) return error;
      throw error;
    });
    if (typeof template !== "string") return { skipped: template.message };
    const format = formatOf(subject, templates.formats, template);
    const setting = {
      template,
      format,
      serverArgs: [...subject.serverArgs, ...serverArgs],
      vocabulary: vocabularyFor(format, template, model),
    };
    return partOf(subject, subject.output, setting, { cuts: stream ? cuts : 0, seed });
  }
}
