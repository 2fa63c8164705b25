// The files in which the doctor gives its verdicts.
import type { Diagnosis } from "../../core/diagnosis.js";
import { diagnosisMarkdown } from "../../report/diagnosis-markdown.js";
import { renderDoctorPage } from "../../report/doctor-page.js";
import { type OutputFile, openReport } from "../../report/output-file.js";
import type { PageCheck } from "../../report/page/about.js";
import { stringifyJson } from "../../util/json.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";

export class DoctorOutputs {
  #json: OutputFile | undefined;
  #html: OutputFile | undefined;
  #markdown: OutputFile | undefined;

  constructor(readonly masker: DiagnosisMasker) {}

  /** Before the search, so that a bad path shows early. */
  open({ json, html, markdown }: DoctorOptions): void {
    const open = (path?: string) => (path === undefined ? undefined : openReport(path));
    this.#json = open(json);
    this.#html = open(html);
    this.#markdown = open(markdown);
  }

  write(diagnosis: Diagnosis, pageChecks: PageCheck[]): void {
    const { fix, notes } = diagnosis;
    const shared = this.masker.forSharing(diagnosis);
    this.#json?.write(`${stringifyJson(shared, 2)}\n`);
    this.#html?.write(renderDoctorPage(this.masker.forSharing({ checks: pageChecks, fix, notes })));
    this.#markdown?.write(diagnosisMarkdown(shared));
    for (const file of [this.#json, this.#html, this.#markdown]) file?.finish();
  }

  /** It does nothing after `write`. */
  discard(): void {
    for (const file of [this.#json, this.#html, this.#markdown]) file?.discard();
  }
}
