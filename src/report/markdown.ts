// A summary for a CI job or a pull request.

import type { Column, Difference, Result } from "../core/result.js";
import { type Json, stringifyJson } from "../util/json.js";
import { remember } from "../util/remember.js";
import { clip, plural } from "../util/text.js";
import { type CaseGroup, type Comparison, summarise } from "./comparison.js";
import { fold } from "./folding.js";
import { NO_SERVER_TESTED, ONLY_OWN_PARSERS, ranOnlyOwnParsers } from "./next-steps.js";
import { type OutputFile, openReport } from "./output-file.js";
import type { Reporter } from "./reporter.js";
import { RunColumns } from "./run-columns.js";
import {
  intervalText,
  OUTCOME_WORDS,
  OUTCOMES,
  outcomeOf,
  ReplyCount,
  type RunVerdict,
  Tallies,
  Tally,
} from "./tally.js";
import { printable } from "./terminal-text.js";

/** With these, the file stays under the 65,536 characters that GitHub allows a comment. */
const MAX_ROWS = 30;
const MAX_SECTION_CHARACTERS = 9000;
const MAX_COMPARISON_CHARACTERS = 12_000;

/** Only a code span keeps text from becoming markup, a link or a mention. */
export function code(text: string, length = 200): string {
  const shown = printable(clip(text, length)).replace(/(\\*)\|/g, "$1$1\\|") || " ";
  const longestRun = Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, pad] = ["`".repeat(longestRun + 1), /^[` ]|[` ]$/.test(shown) ? " " : ""];
  return fence + pad + shown + pad + fence;
}

const row = (cells: (string | number)[]): string => `| ${cells.join(" | ")} |\n`;
const table = (head: string[], rows: string[]): string =>
  row(head) + row(head.map(() => "---")) + rows.join("");

class Section {
  readonly #rows: string[] = [];
  #characters = 0;
  #count = 0;

  constructor(
    readonly title: string,
    readonly head: string[],
  ) {}

  add({ case: id, target }: Result, ...cells: string[]): void {
    if (++this.#count > MAX_ROWS || this.#characters > MAX_SECTION_CHARACTERS) return;
    const line = row([code(id), code(target), ...cells]);
    this.#rows.push(line);
    this.#characters += line.length;
  }

  text(): string[] {
    if (this.#count === 0) return [];
    const more = this.#count - this.#rows.length;
    return [
      `### ${this.title}\n`,
      table(["Case", "Target", ...this.head], this.#rows),
      ...(more > 0 ? [`And ${more} more.\n`] : []),
    ];
  }
}

function sides({ expected, actual, offset = 0 }: Partial<Difference> = {}): string[] {
  const from = offset > 30 ? offset - 20 : 0;
  const shown = (value: Json): Json =>
    typeof value === "string" && from > 0 ? `…${value.slice(from)}` : value;
  return [expected, actual].map((value) =>
    value === undefined ? "" : code(stringifyJson(shown(value)), 70),
  );
}

/** A list that opens. Its summary is HTML, so the names of columns stand in the list. */
function groupText({ kind, words, cases }: CaseGroup): string {
  const hasNames = kind === "disagreement";
  const more = cases.length - MAX_ROWS;
  return [
    ...(hasNames ? [`${code(words)}\n`] : []),
    `<details><summary>${hasNames ? plural(cases.length, "case") : `${cases.length} ${words}`}</summary>\n`,
    ...cases.slice(0, MAX_ROWS).map((id) => `- ${code(id, 80)}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
    "\n</details>\n",
  ].join("\n");
}

function comparisonBlocks(comparisons: Comparison[]): string[] {
  let room = MAX_COMPARISON_CHARACTERS;
  const fits = (text: string): boolean => {
    room -= text.length;
    return room >= 0;
  };
  return comparisons.flatMap((comparison) => {
    const { title, isUpgrade, groups } = comparison;
    const lists = groups.filter(({ cases }) => cases.length > 0).map(groupText);
    const shown = lists.filter(fits);
    const summary = summarise(comparison);
    const rest = shown.length < lists.length ? ["The HTML report lists the rest.\n"] : [];
    return [`### ${isUpgrade ? code(title) : title}${summary ? `: ${summary}` : ""}\n`, ...shown, ...rest];
  });
}

class MarkdownReporter implements Reporter {
  readonly #all = new Tally();
  readonly #byTarget = new Tallies();
  readonly #byFormat = new Map<string, Tallies>();
  readonly #failed = new Section("Failed", ["Fault", "Expected", "Actual"]);
  readonly #lost = new Section("Passed in the baseline, and no longer checked", ["Why"]);
  readonly #errors = new Section("Could not run", ["Why"]);
  readonly #fixed = new Section("Fixed since the baseline", ["Rules"]);
  readonly #rates = new Section("Replies as expected", ["Rate", "95% interval"]);
  readonly #replies = new ReplyCount();
  #columns = new RunColumns();
  #hasBaseline = false;

  constructor(readonly file: OutputFile) {}

  start(columns: readonly Column[]): void {
    this.#columns = new RunColumns(columns);
  }

  add(labelled: Result): void {
    const result = this.#columns.add(labelled);
    this.#replies.add(result);
    const { target, format, rate, fixed } = result;
    this.#all.add(result);
    this.#byTarget.add(target, result);
    this.#hasBaseline ||= result.baseline !== undefined;
    if (format) {
      remember(this.#byFormat, format, () => new Tallies()).add(target, result);
    }
    const faults = [...fold(result).map(({ finding }) => finding), ...result.findings];
    const fault = faults.find(({ severity, known }) => severity === "error" && !known);
    if (outcomeOf(result) === "fail" && fault)
      this.#failed.add(
        result,
        code(`${fault.rule} [${fault.layer}] ${fault.message}`),
        ...sides(fault.evidence.differences?.[0]),
      );
    if (result.baseline === "lost") this.#lost.add(result, code(result.reason ?? ""));
    if (result.status === "error") this.#errors.add(result, code(result.reason ?? ""));
    if (fixed) this.#fixed.add(result, code(fixed.join(", ")));
    if (rate) this.#rates.add(result, `${rate.passed}/${rate.runs}`, intervalText(rate));
  }

  discard(): void {
    this.file.discard();
  }

  finish(verdict: RunVerdict): void {
    const outcomes = OUTCOMES.filter((outcome) => this.#all.of(outcome) > 0);
    const counts = [...this.#byTarget].map(([target, tally]) =>
      row([code(target), ...outcomes.map((outcome) => tally.of(outcome))]),
    );
    const blocks = [
      `## conform: ${this.#headline(verdict)}\n`,
      ...(ranOnlyOwnParsers(this.#columns.all, [...this.#byTarget.keys()])
        ? [`### ${ONLY_OWN_PARSERS}. ${NO_SERVER_TESTED}\n`]
        : []),
      table(["Target", ...outcomes.map((outcome) => OUTCOME_WORDS[outcome])], counts),
      ...comparisonBlocks(this.#columns.compare()),
      ...[this.#failed, this.#lost, this.#errors, this.#fixed, this.#rates].flatMap((section) =>
        section.text(),
      ),
      ...this.#formats(),
    ];
    this.file.write(blocks.join("\n"));
    this.file.finish();
  }

  #headline(verdict: RunVerdict): string {
    const [failed, lost, errors] = [this.#all.of("fail"), this.#all.of("lost"), this.#all.of("error")];
    const failure = this.#hasBaseline ? "new failure" : "failure";
    const counts = [
      failed > 0 && plural(failed, failure),
      lost > 0 && `${lost} no longer checked`,
      errors > 0 && `${errors} could not run`,
    ]
      .filter(Boolean)
      .join(", ");
    if (verdict === "fails") return `❌ ${counts}`;
    if (verdict === "could-not-run") return `⚠️ ${counts}`;
    if (this.#all.checked === 0) return "⚠️ nothing was checked";
    if (counts) return `✅ ${counts}, now in the baseline`;
    const { shortfall } = this.#replies;
    return `✅ no ${failure}${shortfall ? `, but only ${shortfall}` : ""}`;
  }

  #formats(): string[] {
    if (this.#byFormat.size < 2) return [];
    const targets = [...this.#byTarget.keys()];
    const cell = (tally?: Tally): string =>
      tally ? [tally.of("pass", "fixed"), tally.of("fail", "known"), tally.of("blocked")].join(" / ") : "";
    const rows = [...this.#byFormat].map(([format, tallies]) =>
      row([code(format), ...targets.map((target) => cell(tallies.get(target)))]),
    );
    return [
      "### Passed / failed / blocked, by format\n",
      table(["Format", ...targets.map((target) => code(target))], rows),
    ];
  }
}

export const markdownReporter = (path: string): Reporter => new MarkdownReporter(openReport(path));
