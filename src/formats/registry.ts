import { ConformError } from "../util/errors.js";
import type { Format } from "./format.js";

export interface Clues {
  format?: string;
  templateFile?: string;
  template?: string;
  prompt?: string;
  output?: string;
}

/** The formats in use. It is a value that callers pass, so that a plug-in can extend it. */
export class Registry {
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

  /** The format that is named, or else the one that the strongest clue points to. */
  recognise(clues: Clues): Format | undefined {
    if (clues.format !== undefined) return this.get(clues.format);
    return (
      this.#only(({ recognise }) => recognise.template.test(clues.template ?? "")) ??
      this.#only(({ templates }) => templates.some(({ file }) => file === clues.templateFile)) ??
      this.#only(({ recognise }) => recognise.prompt?.test(clues.prompt ?? "")) ??
      this.#firstIn(clues.output ?? "")
    );
  }

  #only(test: (format: Format) => boolean | undefined): Format | undefined {
    const matches = this.formats.filter(test);
    return matches.length === 1 ? matches[0] : undefined;
  }

  /** An argument may quote another format, so the sign that comes first decides. */
  #firstIn(output: string): Format | undefined {
    const place = ({ recognise }: Format): number => recognise.output?.exec(output)?.index ?? Infinity;
    const first = Math.min(...this.formats.map(place));
    return first === Infinity ? undefined : this.#only((format) => place(format) === first);
  }
}

export function promptOpensThinking({ thinking }: Format, prompt: string): boolean {
  return thinking !== undefined && prompt.trimEnd().endsWith(thinking.open);
}

/** With thinking switched off, many templates end the prompt in a think block that is already closed. */
export function promptClosesThinking({ thinking }: Format, prompt: string): boolean {
  return thinking !== undefined && prompt.trimEnd().endsWith(thinking.close);
}

/** Without the prompt, a think block that closes but never opens shows that the prompt opened it. */
export function outputClosesThinking({ thinking }: Format, output: string): boolean {
  const close = thinking ? output.indexOf(thinking.close) : -1;
  return thinking !== undefined && close >= 0 && !output.slice(0, close).includes(thinking.open);
}

/** False for the template of a model that does not reason, in a format whose other models do. */
export function templateHasThinking(format: Format | undefined, template: string): boolean {
  const { thinking } = format ?? {};
  return !thinking || template.includes(thinking.open) || template.includes(thinking.close);
}
