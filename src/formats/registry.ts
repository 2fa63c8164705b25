import { localRenderer } from "../oracle/local-renderer.js";
import { type Habits, hasHabits, type ProbeFailure, probeTemplate } from "../oracle/probe.js";
import { renderWith } from "../oracle/rendering.js";
import { ConformError } from "../util/errors.js";
import type { Format } from "./format.js";
import { findFittingFormat } from "./verify.js";

export interface Clues {
  format?: string;
  templateFile?: string;
  template?: string;
  prompt?: string;
  output?: string;
}

/** What is known of a template. */
export interface TemplateReading {
  probed: Habits | ProbeFailure;
  /** With habits, it has read the template's own outputs back. Without, only the template's text suggests it. */
  format?: Format;
}

/** A recording seldom has more, and a long-running recorder must not keep them all. */
const MAX_TEMPLATES = 200;

/** The formats in use. It is a value that callers pass, so that a plug-in can extend it. */
export class Registry {
  readonly #templates = new Map<string, TemplateReading>();

  constructor(readonly formats: readonly Format[]) {}

  get callOpeners(): string[] {
    return this.formats.flatMap((format) => format.callOpeners);
  }

  /** This registry with more formats. One that has a known id takes that format's place. */
  with(added: readonly Format[]): Registry {
    return new Registry([
      ...new Map([...this.formats, ...added].map((format) => [format.id, format])).values(),
    ]);
  }

  get(id: string): Format {
    const format = this.formats.find((known) => known.id.toLowerCase() === id.toLowerCase());
    if (format) return format;
    throw new ConformError(`unknown format "${id}". Known: ${this.formats.map(({ id }) => id).join(", ")}`);
  }

  /** Renders the template the first time that it is asked for. */
  readTemplate(template: string): TemplateReading {
    return (
      this.#templates.get(template) ??
      this.learn(template, renderWith(localRenderer(template), probeTemplate(template)))
    );
  }

  /** Takes the outcome of probing a template, such as a server's where our own renderer fails. */
  learn(template: string, probed: Habits | ProbeFailure): TemplateReading {
    const format = hasHabits(probed)
      ? findFittingFormat(this.formats, probed, template)
      : this.#only(({ recognise }) => recognise.template.test(template));
    if (this.#templates.size >= MAX_TEMPLATES) this.#templates.clear();
    this.#templates.set(template, { probed, format });
    return { probed, format };
  }

  /** The format that is named, or else the one that the strongest clue points to. */
  recognise(clues: Clues): Format | undefined {
    if (clues.format !== undefined) return this.get(clues.format);
    return (
      (clues.template ? this.readTemplate(clues.template).format : undefined) ??
      this.#only(({ templates }) => templates.some(({ file }) => file === clues.templateFile)) ??
      this.#only(({ recognise }) => recognise.prompt?.test(clues.prompt ?? "")) ??
      this.#firstIn(clues.output ?? "")
    );
  }

  /** A declared format is known by its opener alone, so it gives way to a built-in one that matches too. */
  #only(test: (format: Format) => boolean | undefined): Format | undefined {
    const matches = this.formats.filter(test);
    const builtIn = matches.filter(({ declaration }) => !declaration);
    return [matches, builtIn].find(({ length }) => length === 1)?.[0];
  }

  /** An argument may quote another format, so the sign that comes first decides. */
  #firstIn(output: string): Format | undefined {
    const place = ({ recognise }: Format): number => recognise.output?.exec(output)?.index ?? Infinity;
    const first = Math.min(...this.formats.map(place));
    return first === Infinity ? undefined : this.#only((format) => place(format) === first);
  }
}
