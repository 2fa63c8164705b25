import { LRUCache } from "lru-cache";
import { localRenderer } from "../oracle/local-renderer.js";
import { type Habits, hasHabits, type ProbeFailure, probeTemplate } from "../oracle/probe.js";
import { type Rendered, type RenderRequest, renderWith } from "../oracle/rendering.js";
import { ConformError } from "../util/errors.js";
import { remember } from "../util/remember.js";
import { formatOfDeclaration } from "./declared-format.js";
import type { Format } from "./format.js";
import { findFittingFormat, scoreFormat } from "./verify.js";

export interface Clues {
  /** A format that a case carries as data. */
  declaration?: object;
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
  /** Where our own renderer can have it write. */
  local?: { habits: Habits; render(request: RenderRequest): Rendered };
}

/** A recording seldom has more, and a long-running recorder must not keep them all. */
const MAX_TEMPLATES = 200;

/** The formats in use. It is a value that callers pass, so that a plug-in can extend it. */
export class Registry {
  readonly #templates = new LRUCache<string, TemplateReading>({ max: MAX_TEMPLATES });
  readonly #withCarried = new WeakMap<object[], Registry>();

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

  /** This registry with the formats that a recording carries. One that is known by its id keeps its place. */
  withCarried(declarations: object[] | undefined): Registry {
    if (!declarations) return this;
    return remember(this.#withCarried, declarations, () =>
      this.with(declarations.map(formatOfDeclaration).filter((format) => !this.has(format))),
    );
  }

  /** Whether the format can be had by its id. Any other has to travel as data. */
  has({ id, derived }: Format): boolean {
    return !derived && this.formats.some((known) => known.id === id);
  }

  get(id: string): Format {
    const format = this.formats.find((known) => known.id.toLowerCase() === id.toLowerCase());
    if (format) return format;
    throw new ConformError(`unknown format "${id}". Known: ${this.formats.map(({ id }) => id).join(", ")}`);
  }

  /** Renders the template the first time that it is asked for. */
  readTemplate(template: string): TemplateReading {
    const known = this.#templates.get(template);
    if (known) return known;
    const render = localRenderer(template);
    const probed = renderWith(render, probeTemplate(template));
    const local = hasHabits(probed) ? { habits: probed, render } : undefined;
    const format = local
      ? findFittingFormat(this.formats, local.habits)
      : this.#only(({ recognise }) => recognise.template.test(template));
    const reading = { probed, format, local };
    this.#templates.set(template, reading);
    return reading;
  }

  /** Takes what a server's renderer has shown of a template, unless our own has already settled its format. */
  learn(habits: Habits): void {
    const { local, format } = this.readTemplate(habits.template);
    if (local && format) return;
    const fitting = findFittingFormat(this.formats, habits);
    this.#templates.set(habits.template, { probed: habits, format: fitting, local });
  }

  /** Whether the format has read the template's own outputs back. Undefined if the template wrote none. */
  fitsTemplate(format: Format, template: string): boolean | undefined {
    const { probed, format: best } = this.readTemplate(template);
    if (!hasHabits(probed)) return undefined;
    return format.id === best?.id || (!this.has(format) && scoreFormat(format, probed) > 0);
  }

  /** The format that is named, or else the one that the strongest clue points to. */
  recognise(clues: Clues): Format | undefined {
    if (clues.declaration) return formatOfDeclaration(clues.declaration);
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
