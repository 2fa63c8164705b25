// Keeps secrets out of what is written to be shared.
import { subjectOfCase } from "../cases/load.js";
import { Redactor } from "../cases/redaction/redactor.js";
import type { Sighting } from "../cases/redaction/secrets.js";
import type { Case } from "../cases/schema.js";
import type { Warn } from "../core/options.js";
import type { Registry } from "../formats/registry.js";
import { ConformError } from "../util/errors.js";
import { secondOpinion } from "./failure/second-opinion.js";

const MAX_SHOWN = 8;

/** A warning may itself be pasted somewhere, so it shows no part of a secret. */
const describe = ({ kind, before, after, path }: Sighting): string =>
  `${kind}${before && !after ? ` (${before}…)` : ""} in ${path}`;

export class SecretScreen {
  readonly #redactor = new Redactor();
  readonly #found: string[] = [];

  constructor(
    readonly redacts: boolean,
    readonly formats: Registry,
  ) {}

  /** The value as it may be written: redacted if that was asked for. */
  async screen<T>(value: T, name: string): Promise<T> {
    for (const sighting of await this.#redactor.learn(value))
      this.#found.push(this.#redactor.redact(`${name}: ${describe(sighting)}`));
    return this.redacts ? this.#redactor.redact(value) : value;
  }

  /** Refuses a redaction after which a correct server would get another verdict. */
  async screenCase(data: Case, name: string): Promise<Case> {
    const screened = await this.screen(data, name);
    if (!this.redacts) return data;
    const listDoubts = (each: Case): string[] => [
      ...secondOpinion(subjectOfCase(each, name), this.formats).doubts.values(),
    ];
    const [before, after] = [this.#redactor.redact(listDoubts(data)), listDoubts(screened)];
    const [changed] =
      after.length === before.length
        ? []
        : [
            ...after.filter((doubt) => !before.includes(doubt)),
            ...before.filter((doubt) => !after.includes(doubt)),
          ];
    if (changed !== undefined) throw this.changedVerdict(name, changed);
    return screened;
  }

  changedVerdict(name: string, how: string): ConformError {
    return new ConformError(
      `--redact would change the verdict on ${name}, so it was not written: ${how}\nReplace its secrets by hand, or shrink it first with conform minimize`,
    );
  }

  report(warn: Warn): void {
    const found = this.#found;
    if (found.length === 0) return;
    const more = found.length > MAX_SHOWN ? [`and ${found.length - MAX_SHOWN} more`] : [];
    const lead = this.redacts
      ? "these were replaced. Other secrets may remain, so read the files before you share them:"
      : "these look like secrets or home folders. --redact replaces them:";
    warn([lead, ...found.slice(0, MAX_SHOWN), ...more].join("\n"));
  }
}
