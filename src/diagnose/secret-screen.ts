// Keeps secrets out of the cases and the evidence that are written to be shared.
import { subjectOfCase } from "../cases/load.js";
import { Redactor } from "../cases/redaction/redactor.js";
import { ResultMasker } from "../cases/redaction/result-masker.js";
import type { Sighting } from "../cases/redaction/secrets.js";
import type { Case } from "../cases/schema.js";
import type { Warn } from "../core/options.js";
import type { Finding, Result } from "../core/result.js";
import type { Registry } from "../formats/registry.js";
import { secondOpinion } from "./failure/second-opinion.js";

const MAX_SHOWN = 8;

/** A warning may itself be pasted somewhere, so it shows no part of a secret. */
const describe = ({ kind, before, after, path }: Sighting): string =>
  `${kind}${before && !after ? ` (${before}…)` : ""} in ${path}`;

export interface ScreenedCase {
  /** The very object that was given, if there was nothing to mask. */
  data: Case;
  /** What a correct server would now judge otherwise. */
  change?: string;
}

/** Where it does not redact, it gives all back as it was, and only reports what it saw. */
export class SecretScreen {
  readonly redactor = new Redactor();
  readonly #results = new ResultMasker(this.redactor);
  /** Knows only what was screened, so that the report leaves out what `redactor` has learnt elsewhere. */
  readonly #written = new Redactor();
  readonly #found = new Set<string>();

  constructor(
    readonly redacts: boolean,
    readonly formats: Registry,
  ) {}

  /** For a text that can hold only secrets that were seen before. */
  hide<T>(value: T): T {
    return this.redacts ? this.redactor.redact(value) : value;
  }

  async screen<T>(value: T, name: string): Promise<T> {
    await this.redactor.learn(value);
    for (const sighting of await this.#written.learn(value))
      this.#found.add(this.redactor.redact(`${name}: ${describe(sighting)}`));
    return this.hide(value);
  }

  async screenResult(result: Result): Promise<Result> {
    return this.redacts ? this.#results.mask(result) : result;
  }

  /** Comes after `screenResult` of its result. */
  hideFinding(finding: Finding): Finding {
    return this.redacts ? this.#results.maskFinding(finding) : finding;
  }

  async screenCase(original: Case, name: string): Promise<ScreenedCase> {
    // The title may hold the start of a secret, which must get the placeholder of the whole.
    await this.screen({ request: original.request, output: original.output }, name);
    await this.screen(original, name);
    const data = this.hideCase(original);
    if (data === original) return { data };
    const [before, after] = [this.#listDoubts(original, name), this.#listDoubts(data, name)];
    const isFewer = after.length < before.length;
    const [more, fewer] = isFewer ? [before, after] : [after, before];
    const doubt = more.length > fewer.length ? more.find((each) => !fewer.includes(each)) : undefined;
    return { data, change: doubt && `it ${isFewer ? "lost" : "gained"} this fault: ${doubt}` };
  }

  /** The template's name stays, since it must lead to the file. */
  hideCase(original: Case): Case {
    const masked = this.hide(original);
    return masked === original || original.template === undefined
      ? masked
      : { ...masked, template: original.template };
  }

  report(warn: Warn): void {
    const found = [...this.#found];
    if (found.length === 0) return;
    const more = found.length > MAX_SHOWN ? [`and ${found.length - MAX_SHOWN} more`] : [];
    const lead = this.redacts
      ? "these were masked. Other secrets may remain, so read the files before you share them:"
      : "these look like secrets or home folders, and were kept because of --no-redact:";
    warn([lead, ...found.slice(0, MAX_SHOWN), ...more].join("\n"));
  }

  #listDoubts(data: Case, name: string): string[] {
    return this.hide([...secondOpinion(subjectOfCase(data, name), this.formats).doubts.values()]);
  }
}
