import { join } from "node:path";
import type { Subject } from "../core/subject.js";
import type { Format } from "../formats/format.js";
import type { Registry } from "../formats/registry.js";
import { recogniseFormat } from "../formats/subject-reading.js";
import { templateOnlyClosesThinking } from "../formats/thinking.js";
import { ConformError, describeError } from "../util/errors.js";
import { remember } from "../util/remember.js";
import { findTemplate } from "./files.js";
import { cachedHubTemplate, hubTemplate, TemplateRefused } from "./hub.js";

export interface TemplateOptions {
  /** Where templates are looked up by file name. With it, nothing is downloaded. */
  folder?: string;
  /** The user's own template, which stands in for the one that a case names. */
  own?: string;
}

/** The template could be had, if the user let it be downloaded. */
export class DownloadNeeded extends ConformError {}

/** Finds the template with which a subject is rendered. */
export class TemplateLibrary {
  readonly #downloads = new Map<string, Promise<string>>();

  constructor(
    readonly formats: Registry,
    readonly options: TemplateOptions = {},
  ) {}

  /** The user's own template can only render cases of its format, and of its layout of calls. */
  fits(subject: Subject): boolean {
    const { own } = this.options;
    if (own === undefined) return true;
    const written = this.#writtenFormat(subject);
    if (!written) return true;
    if (!this.formats.has(written)) return this.formats.fitsTemplate(written, own) ?? true;
    const { format, probed } = this.formats.readTemplate(own);
    // A template may build its tags from pieces, so what it writes says more than its text.
    const shown = "samples" in probed ? probed.samples.answer.text + probed.samples.call.text : own;
    const templates = format?.templates ?? [];
    const named = templates.find(({ file }) => file === (subject.template ?? templates[0]?.file));
    const sameLayout = !named || named.layout === templates.find(({ layout }) => layout?.test(shown))?.layout;
    return written === format && sameLayout;
  }

  /** Whether the subject's output has thinking that the model of the user's own template may never write. */
  presumesThinking(subject: Subject): boolean {
    const { own = "" } = this.options;
    const written = this.#writtenFormat(subject);
    if (!written?.thinking || !templateOnlyClosesThinking(written, own)) return false;
    return subject.output?.includes(written.thinking.open) ?? false;
  }

  /** A subject without output, or whose output shows no format, fits any template. */
  #writtenFormat(subject: Subject): Format | undefined {
    return subject.output === undefined ? undefined : recogniseFormat(subject, this.formats);
  }

  async templateFor(subject: Subject): Promise<string> {
    const { own, folder } = this.options;
    const given = own ?? subject.recorded?.template;
    if (given !== undefined) return given;
    const name = subject.template ?? recogniseFormat(subject, this.formats)?.templates[0]?.file;
    if (name === undefined)
      throw new ConformError(
        `${subject.file}: the puppet needs a template. Name one in the case, or with --template`,
      );
    const found = findTemplate(name, subject.file, folder);
    if (found !== undefined) return found;
    if (folder !== undefined)
      throw new ConformError(`the template ${name} is neither beside the case nor in ${folder}`);

    const missing = `the template ${name} is not beside the case. Name its folder with --templates DIR`;
    return this.#download(name, missing);
  }

  /** A template in this format, for a model that comes without one. */
  async templateOf({ id, templates: [known] }: Format, mayFetch: boolean): Promise<string> {
    const missing = `no template of the format ${id} is at hand. Give your model's with --template`;
    if (!known) throw new ConformError(missing);
    const { folder } = this.options;
    const found =
      folder === undefined ? undefined : findTemplate(known.file, join(folder, known.file), folder);
    const atHand = found ?? (known.model === undefined ? undefined : cachedHubTemplate(known.model));
    if (atHand === undefined && !mayFetch)
      throw new DownloadNeeded(`${missing}, or let --fetch-template download the usual one`);
    return atHand ?? this.#download(known.file, missing);
  }

  async #download(name: string, missing: string): Promise<string> {
    const model = this.formats.formats
      .flatMap(({ templates }) => templates)
      .find(({ file }) => file === name)?.model;
    if (model === undefined) throw new ConformError(missing);
    const download = remember(this.#downloads, model, () => hubTemplate(model));
    return download.catch((error) => {
      throw new (error instanceof TemplateRefused ? TemplateRefused : ConformError)(
        `${missing}. ${describeError(error)}`,
      );
    });
  }
}
