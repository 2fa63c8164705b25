// The files in which the doctor gives its verdicts.
import { existsSync, realpathSync, rmSync } from "node:fs";
import type { Diagnosis } from "../../core/diagnosis.js";
import { diagnosisMarkdown } from "../../report/diagnosis-markdown.js";
import { renderDoctorPage, renderUnfinishedPage } from "../../report/doctor-page.js";
import { isWrittenInPlace, type OutputFile, openReport, writeWhole } from "../../report/output-file.js";
import type { TemplateDiffs } from "../../report/page/about.js";
import { explaining } from "../../util/errors.js";
import { stringifyJson } from "../../util/json.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";

const isOlderFile = (path: string | undefined): path is string =>
  path !== undefined && existsSync(path) && !isWrittenInPlace(path);

export class DoctorOutputs {
  #json: OutputFile | undefined;
  #html: OutputFile | undefined;
  #markdown: OutputFile | undefined;
  /** The page of an earlier run, until this one has its own. */
  #olderPage: string | undefined;
  #olderFiles: string[] = [];

  constructor(readonly masker: DiagnosisMasker) {}

  /** Before the search, so that a bad path shows early. */
  open({ json, html, markdown, junit }: DoctorOptions): void {
    const open = (path?: string) => (path === undefined ? undefined : openReport(path));
    this.#olderPage = isOlderFile(html) ? html : undefined;
    this.#olderFiles = [json, markdown, junit].filter(isOlderFile);
    // At once, since a run that is killed cannot tidy up.
    this.#withdrawOlderPage();
    this.#json = open(json);
    this.#html = open(html);
    this.#markdown = open(markdown);
  }

  /** Their verdicts would be taken for those of a run that then fails. It comes once all are open, so that links stay. */
  removeOlderFiles(): void {
    for (const path of this.#olderFiles.splice(0))
      explaining(`cannot write ${path}`, () => rmSync(realpathSync(path)));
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
    this.removeOlderFiles();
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
