// Keeps secrets and home folders out of a diagnosis. The search sees everything as it is, and only its outcome is masked.
import { withoutHome, withPortableHome } from "../../cases/redaction/own-paths.js";
import { ResultMasker } from "../../cases/redaction/result-masker.js";
import type { Check, CheckedOn, Diagnosis, Fix } from "../../core/diagnosis.js";
import type { Finding, Result } from "../../core/result.js";

export class DiagnosisMasker {
  readonly #results = new ResultMasker();
  readonly #findings = new WeakMap<Finding, Finding>();

  constructor(readonly isOn: boolean) {}

  async learnCommand(words: readonly string[]): Promise<void> {
    if (this.isOn) await this.#results.redactor.learnCommand(words);
  }

  /** A finding may quote too little of a secret to show it as one, so it is masked together with its result. */
  async learnResult(result: Result): Promise<void> {
    if (!this.isOn || (result.status === "pass" && result.findings.length === 0)) return;
    const { findings } = await this.#results.mask(result);
    for (const [at, finding] of result.findings.entries())
      this.#findings.set(finding, findings[at] ?? finding);
  }

  async learnAndMask<T>(value: T): Promise<T> {
    if (this.isOn) await this.#results.redactor.learn(value);
    return this.mask(value);
  }

  mask<T>(value: T): T {
    return this.isOn ? this.#results.redactor.redact(value) : value;
  }

  /** For our own sentences and labels. */
  maskText(text: string): string {
    return this.isOn ? this.mask(withoutHome(text)) : text;
  }

  maskCheckedOn({ server, model, template, ...rest }: CheckedOn): CheckedOn {
    return {
      server: server && this.maskText(server),
      ...rest,
      model: model && this.maskText(model),
      template: template && { ...template, source: this.maskText(template.source) },
    };
  }

  /** Commands were printed without secrets, and must stay as they are to work. */
  maskCheck(check: Check): Check {
    const { findings, cause, note, tried, advice, similar, details } = check;
    const masked = findings.map((finding) => this.#findings.get(finding) ?? this.mask(finding));
    const maskAll = (texts: string[]): string[] => texts.map((text) => this.maskText(text));
    const main = masked[findings.findIndex(({ message }) => message === cause)];
    return withFixes(
      {
        ...check,
        subject: this.maskText(check.subject),
        findings: masked,
        cause: main?.message ?? (cause && this.maskText(cause)),
        note: note && this.maskText(note),
        tried: maskAll(tried),
        advice: advice && maskAll(advice),
        untried: check.untried?.map((change) => ({
          ...change,
          step: this.maskText(change.step),
          check_command: this.mask(change.check_command),
        })),
        details: details && this.mask(details),
        similar: similar && maskAll(similar),
      },
      (fix) => ({
        ...fix,
        steps: maskAll(fix.steps),
        caveats: maskAll(fix.caveats),
        build: fix.build && this.maskText(fix.build),
      }),
    );
  }

  /** A program gets the real paths of a fix's files. What is written to be shared does not. */
  forSharing<D extends Pick<Diagnosis, "checks" | "fix">>(diagnosis: D): D {
    if (!this.isOn) return diagnosis;
    const shared = <F extends Fix>(fix: F): F => ({
      ...fix,
      template: fix.template && withPortableHome(fix.template),
      config: fix.config && withPortableHome(fix.config),
    });
    const { checks, fix } = diagnosis;
    return { ...diagnosis, checks: checks.map((check) => withFixes(check, shared)), fix: fix && shared(fix) };
  }
}

function withFixes(check: Check, change: (fix: Fix) => Fix): Check {
  const { fix, partial_fix, optional_fix } = check;
  return {
    ...check,
    fix: fix && change(fix),
    partial_fix: partial_fix && change(partial_fix),
    optional_fix: optional_fix && change(optional_fix),
  };
}
