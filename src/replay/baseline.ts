// The failures that a project knows of, by case, column and rule.
import { z } from "zod";
import { parseData } from "../cases/data-file.js";
import { readTextFile } from "../cases/text-file.js";
import type { Result } from "../model/result.js";

export const BASELINE_VERSION = 1;

const entrySchema = z.strictObject({
  case: z.string(),
  target: z.string(),
  rules: z.array(z.string().toLowerCase()),
  note: z.string().optional(),
});
type Entry = z.infer<typeof entrySchema>;

const baselineSchema = z.strictObject({
  version: z.literal(BASELINE_VERSION, `this release reads baselines with "version: ${BASELINE_VERSION}"`),
  failures: z.array(entrySchema),
});

const keyOf = ({ case: id, target }: Entry | Result): string => JSON.stringify([id, target]);

const failingRules = ({ findings }: Result): string[] => [
  ...new Set(findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule)),
];

export class Baseline {
  readonly #known = new Map<string, Entry>();
  /** As the run leaves them. Entries that it does not reach stay, so that a partial run loses nothing. */
  readonly #updated: Map<string, Entry>;

  constructor(entries: readonly Entry[] = []) {
    // Merging two branches can leave one case on two lines.
    for (const entry of entries) {
      const twin = this.#known.get(keyOf(entry));
      this.#known.set(keyOf(entry), { ...twin, ...entry, rules: [...(twin?.rules ?? []), ...entry.rules] });
    }
    this.#updated = new Map(this.#known);
  }

  static load(file: string): Baseline {
    return new Baseline(parseData(readTextFile(file), file, baselineSchema.nullable())?.failures);
  }

  get targets(): string[] {
    return [...new Set([...this.#known.values()].map(({ target }) => target))];
  }

  /** Marks a result as new, known or fixed. Marks from another baseline are replaced. */
  compare({ baseline, fixed, ...result }: Result): Result {
    const entry = this.#known.get(keyOf(result));
    const listed = entry?.rules ?? [];
    const findings = result.findings.map((finding) => ({
      ...finding,
      known: (finding.severity === "error" && listed.includes(finding.rule)) || undefined,
    }));
    // What did not run, or could not be said, shows nothing about the fault.
    if (result.status !== "pass" && result.status !== "fail") return { ...result, findings };

    const rules = failingRules(result);
    if (rules.length === 0) this.#updated.delete(keyOf(result));
    else this.#updated.set(keyOf(result), { ...entry, case: result.case, target: result.target, rules });
    const gone = listed.filter((rule) => !rules.includes(rule));
    const state = rules.some((rule) => !listed.includes(rule))
      ? "new"
      : rules.length > 0
        ? "known"
        : entry && "fixed";
    return { ...result, findings, baseline: state, fixed: gone.length > 0 ? gone : undefined };
  }

  get size(): number {
    return this.#updated.size;
  }

  /** Sorted, with one failure a line, so that a change shows in review as the lines that it touches. */
  updatedText(): string {
    const lines = [...this.#updated.keys()].sort().flatMap((key) => {
      const { case: id, target, rules = [], note } = this.#updated.get(key) ?? {};
      return `\n    ${JSON.stringify({ case: id, target, rules: [...new Set(rules)].sort(), note })}`;
    });
    return `{\n  "version": ${BASELINE_VERSION},\n  "failures": [${lines.join(",")}\n  ]\n}\n`;
  }
}
