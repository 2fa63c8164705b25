// The files in which the doctor gives its verdicts.
import { existsSync } from "node:fs";
import type { Diagnosis } from "../../core/diagnosis.js";
import { diagnosisMarkdown } from "../../report/diagnosis-markdown.js";
import { renderDoctorPage, renderUnfinishedPage } from "../../report/doctor-page.js";
import { isWrittenInPlace, type OutputFile, openReport, writeWhole } from "../../report/output-file.js";
import type { TemplateDiffs } from "../../report/page/about.js";
import { stringifyJson } from "../../util/json.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";

export class DoctorOutputs {
  #json: OutputFile | undefined;
  #html: OutputFile | undefined;
  #markdown: OutputFile | undefined;
  /** The page of an earlier run, until this one has its own. */
  #olderPage: string | undefined;

  constructor(readonly masker: DiagnosisMasker) {}

  /** Before the search, so that a bad path shows early. */
  open({ json, html, markdown }: DoctorOptions): void {
    const open = (path?: string) => (path === undefined ? undefined : openReport(path));
    this.#olderPage = html !== undefined && existsSync(html) && !isWrittenInPlace(html) ? html : undefined;
    // At once, since a run that is killed cannot tidy up.
    this.#withdrawOlderPage();
    this.#json = open(json);
    this.#html = open(html);
    this.#markdown = open(markdown);
  }

  write(diagnosis: Diagnosis, templateDiffs: TemplateDiffs): void {
    const shared = this.masker.forSharing(diagnosis);
    this.#json?.write(`${stringifyJson(shared, 2)}\n`);
    this.#html?.write(renderDoctorPage(shared, templateDiffs));
    this.#markdown?.write(diagnosisMarkdown(shared));
    for (const file of [this.#json, this.#html, this.#markdown]) file?.finish();
    this.#olderPage = undefined;
  }

  giveUp(reason?: string): void {
    this.discard();
    if (reason) this.#withdrawOlderPage(this.masker.maskText(reason));
  }

  /** It does nothing after `write`. */
  discard(): void {
    for (const file of [this.#json, this.#html, this.#markdown]) file?.discard();
  }

  #withdrawOlderPage(reason?: string): void {
    if (this.#olderPage) writeWhole(this.#olderPage, renderUnfinishedPage(reason));
  }
}
