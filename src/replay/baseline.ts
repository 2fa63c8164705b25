// What a project knows of its cases, by case and column: which fail, by which rules, and which pass.
import { z } from "zod";
import { parseData } from "../cases/data-file.js";
import type { Finding, Result } from "../core/result.js";
import { readTextFile } from "../util/text-file.js";

const BASELINE_VERSION = 3;

const passSchema = z.strictObject({ case: z.string(), target: z.string() });
const failureSchema = passSchema.extend({
  rules: z.array(z.string().toLowerCase()),
  /** Without them, as in version 1, the line matches by its rules alone. */
  fingerprints: z.array(z.string()).optional(),
  /** Its fingerprints are those of version 2, until a run updates the line. */
  coarse: z.boolean().optional(),
  note: z.string().optional(),
});
type Pass = z.infer<typeof passSchema>;
type Failure = z.infer<typeof failureSchema>;

/** Version 1 has no passes and no fingerprints, and version 2 has coarse fingerprints. */
const baselineSchema = z.strictObject({
  version: z.literal(
    [1, 2, BASELINE_VERSION],
    `this release reads baselines up to "version: ${BASELINE_VERSION}"`,
  ),
  failures: z.array(failureSchema),
  passes: z.array(passSchema).nullish(),
});

const keyOf = ({ case: id, target }: Pass): string => JSON.stringify([id, target]);

const isError = ({ severity }: Finding): boolean => severity === "error";

const joined = (a: Failure, b: Failure): Failure => ({
  ...a,
  ...b,
  rules: [...a.rules, ...b.rules],
  fingerprints: a.fingerprints && b.fingerprints && [...a.fingerprints, ...b.fingerprints],
});

/** As version 2 had it, without the trimmed ends and the name of a known fault. */
const coarsened = (fingerprint: string): string =>
  fingerprint.replace(/(?:&trimmed=[a-z,]+)?(?:[?&]known_as=[\w.-]+)?$/, "");

const asCoarse = (entry: Failure): Failure => (entry.fingerprints ? { ...entry, coarse: true } : entry);

function lists(entry: Failure | undefined, finding: Finding): boolean {
  if (!entry?.rules.includes(finding.rule)) return false;
  // A finding that an early release stored has no fingerprint, and a rule that was added by hand has none listed.
  const ofRule = entry.fingerprints?.filter((each) => each.startsWith(`${finding.rule}/`)) ?? [];
  const { fingerprint } = finding;
  if (fingerprint === undefined || ofRule.length === 0) return true;
  return ofRule.includes(fingerprint) || (entry.coarse === true && ofRule.includes(coarsened(fingerprint)));
}

const sortedOnce = (texts: string[]): string[] => [...new Set(texts)].sort();

/** Sorted, with one entry a line, so that a change shows in review as the lines that it touches. */
function listText<Entry>(entries: Map<string, Entry>, fieldsOf: (entry: Entry) => object): string {
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return `[${sorted.map(([, entry]) => `\n    ${JSON.stringify(fieldsOf(entry))}`).join(",")}\n  ]`;
}

export class Baseline {
  readonly #failures = new Map<string, Failure>();
  readonly #passes: Map<string, Pass>;
  /** As the run leaves them. Entries that it does not reach stay, so that a partial run loses nothing. */
  readonly #updated: { failures: Map<string, Failure>; passes: Map<string, Pass> };

  constructor(failures: readonly Failure[] = [], passes: readonly Pass[] = []) {
    // Merging two branches can leave one case on two lines.
    for (const entry of failures) {
      const twin = this.#failures.get(keyOf(entry));
      this.#failures.set(keyOf(entry), twin ? joined(twin, entry) : entry);
    }
    this.#passes = new Map(passes.map((pass) => [keyOf(pass), pass]));
    this.#updated = { failures: new Map(this.#failures), passes: new Map(this.#passes) };
  }

  static load(file: string): Baseline {
    const stored = parseData(readTextFile(file), file, baselineSchema.nullable());
    const failures = stored?.version === 2 ? stored.failures.map(asCoarse) : stored?.failures;
    return new Baseline(failures, stored?.passes ?? []);
  }

  /** The same with these targets renamed. */
  relabelled(labels: ReadonlyMap<string, string>): Baseline {
    const relabel = <Entry extends Pass>(entry: Entry): Entry => ({
      ...entry,
      target: labels.get(entry.target) ?? entry.target,
    });
    return new Baseline([...this.#failures.values()].map(relabel), [...this.#passes.values()].map(relabel));
  }

  get targets(): string[] {
    return [...new Set([...this.#failures.values(), ...this.#passes.values()].map(({ target }) => target))];
  }

  /** Marks a result as new, known, fixed or lost. Marks from another baseline are replaced. */
  compare({ baseline, fixed, unchecked, ...result }: Result): Result {
    const entry = this.#failures.get(keyOf(result));
    const listed = entry?.rules ?? [];
    const isListed = (finding: Finding): boolean => lists(entry, finding);
    const findings = result.findings.map((finding) => ({
      ...finding,
      known: (isError(finding) && isListed(finding)) || undefined,
    }));
    this.#update(result, entry);
    if (result.status === "error") return { ...result, findings, unchecked: entry?.rules };
    // What did not run, or could not be said, shows nothing about a fault. But a pass is lost by it.
    if (result.status === "blocked" || result.status === "skip")
      return {
        ...result,
        findings,
        baseline: this.#passes.has(keyOf(result)) ? "lost" : undefined,
        unchecked: entry?.rules,
      };

    const errors = findings.filter(isError);
    const failing = errors.map(({ rule }) => rule);
    const gone = listed.filter((rule) => !failing.includes(rule));
    const ofFailure = errors.every(isListed) ? "known" : "new";
    const state = errors.length > 0 ? ofFailure : entry && "fixed";
    return { ...result, findings, baseline: state, fixed: gone.length > 0 ? gone : undefined };
  }

  get counts(): { failures: number; passes: number } {
    return { failures: this.#updated.failures.size, passes: this.#updated.passes.size };
  }

  updatedText(): string {
    const failures = listText(
      this.#updated.failures,
      ({ case: id, target, rules, fingerprints, coarse, note }) => ({
        case: id,
        target,
        rules: sortedOnce(rules),
        fingerprints: fingerprints && sortedOnce(fingerprints),
        coarse,
        note,
      }),
    );
    const passes = listText(this.#updated.passes, (pass) => pass);
    return `{\n  "version": ${BASELINE_VERSION},\n  "failures": ${failures},\n  "passes": ${passes}\n}\n`;
  }

  #update({ case: id, target, status, findings }: Result, entry: Failure | undefined): void {
    if (status === "error") return;
    const { failures, passes } = this.#updated;
    const place = { case: id, target };
    const key = keyOf(place);
    passes.delete(key);
    if (status === "pass") {
      failures.delete(key);
      passes.set(key, place);
    } else if (status === "fail") {
      const errors = findings.filter(isError);
      const fingerprints = errors.flatMap(({ fingerprint }) => fingerprint ?? []);
      const rules = errors.map(({ rule }) => rule);
      failures.set(key, {
        note: entry?.note,
        ...place,
        rules,
        fingerprints: fingerprints.length > 0 ? fingerprints : undefined,
      });
    }
  }
}
