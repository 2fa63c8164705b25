import chalk from "chalk";
import { commonEnd } from "../assert/diff.js";
import type { Change } from "../core/adapters.js";
import type { Difference, Finding, Result } from "../core/result.js";
import { type Json, stringifyJson } from "../util/json.js";
import { clip, unicodeEscape } from "../util/text.js";
import { foldWithCausesFirst } from "./folding.js";
import type { Outcome } from "./tally.js";

const BEFORE = 32;
const AFTER = 64;
const MAX_DIFFERENCES = 4;

/** Text from a model, a server or a file, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  const escaped = (character: string): string => (character === "\n" ? "\\n" : unicodeEscape(character));
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

const STATUS_COLOURS = {
  pass: chalk.green,
  fail: chalk.red,
  lost: chalk.red,
  error: chalk.red,
  blocked: chalk.magenta,
  skip: chalk.dim,
  known: chalk.yellow,
  fixed: chalk.green,
};

export const inStatusColour = (status: Outcome, text: string): string => STATUS_COLOURS[status](text);

const inQuotes = (text: string): string => printable(JSON.stringify(text).slice(1, -1));

/** Two strings around the place where they part, with the part that differs marked. */
function stringLines(expected: string, actual: string, offset: number): [string, string, string] {
  const ending = commonEnd(expected.slice(offset), actual.slice(offset));
  const lead = `"${offset > BEFORE ? "…" : ""}${inQuotes(expected.slice(Math.max(0, offset - BEFORE), offset))}`;
  const line = (text: string, mark: typeof chalk): string => {
    const changed = text.slice(offset, text.length - ending);
    const rest = changed.length > AFTER ? "" : clip(text.slice(text.length - ending), AFTER - changed.length);
    return `${lead}${mark(inQuotes(clip(changed, AFTER)))}${inQuotes(rest)}"`;
  };
  return [
    line(expected, chalk.green.inverse),
    line(actual, chalk.red.inverse),
    `${" ".repeat([...lead].length)}^`,
  ];
}

const valueText = (value: Json | undefined): string =>
  value === undefined ? "nothing" : printable(clip(stringifyJson(value), 2 * AFTER));

function differenceLines({ path, expected, actual, offset }: Difference, [left, right]: string[]): string[] {
  const [wanted, got, caret] =
    typeof expected === "string" &&
    typeof actual === "string" &&
    offset !== undefined &&
    path !== "finish_reason"
      ? stringLines(expected, actual, offset)
      : [valueText(expected), valueText(actual)];
  return [
    chalk.bold(printable(path)),
    `  ${chalk.green(`- ${left?.padEnd(8)}`)} ${wanted}`,
    `  ${chalk.red(`+ ${right?.padEnd(8)}`)} ${got}`,
    ...(caret ? [`${" ".repeat(13)}${caret}`] : []),
  ];
}

type Headline = Pick<Finding, "rule" | "layer" | "severity" | "message" | "known">;

export function findingHeadline({ rule, layer, severity, message, known }: Headline): string {
  const name =
    severity === "error" && !known
      ? chalk.red(rule)
      : chalk.yellow(`${rule} (${known ? "known" : "warning"})`);
  return `${name} ${chalk.cyan(`[${layer}]`)} ${printable(message)}`;
}

function evidenceLines({ rule, attempts, evidence: { differences = [], quotes = [] } }: Finding): string[] {
  const sides =
    rule === "stream-differs" ? ["whole", attempts?.[0]?.split(",")[0] ?? ""] : ["expected", "actual"];
  const [quote] = quotes;
  if (differences.length > 0)
    return differences.slice(0, MAX_DIFFERENCES).flatMap((difference) => differenceLines(difference, sides));
  if (!quote?.text || quote.in === "error") return [];
  return [
    `${chalk.bold(printable(quote.in))}${quote.offset > 0 ? ` at ${quote.offset}` : ""}: ${printable(clip(quote.text, 2 * AFTER))}`,
  ];
}

/** For a finding that only some of a result's attempts have. */
function nameAttempts({ rule, attempts = [] }: Finding, all: number): string {
  if (attempts.length === 0 || attempts.length >= all || rule === "stream-differs") return "";
  const names = attempts.length > 3 ? `${attempts.length} of ${all} attempts` : attempts.join("; ");
  return chalk.dim(` (${names} only)`);
}

/** A result's first faults with their evidence, and their consequences by name. */
export function findingLines(result: Result): string[] {
  const shown = new Set<string>();
  return foldWithCausesFirst(result)
    .filter(({ finding }) => !finding.expected)
    .flatMap(({ finding, consequences }) => {
      const isError = finding.severity === "error";
      const rules = [...new Set(consequences.map(({ rule }) => rule))].join(", ");
      const details = [
        isError ? evidenceLines(finding).join("\n    ") : "",
        rules && chalk.dim(`↳ then ${rules}`),
        isError && finding.next ? chalk.dim(`Next: ${printable(finding.next)}`) : "",
      ];
      // Two rules often point at the same difference, and give the same advice.
      const fresh = details.filter((detail) => detail && !shown.has(detail) && shown.add(detail));
      const headline = findingHeadline(finding) + nameAttempts(finding, result.attempts.length);
      return [headline, ...fresh.map((detail) => `  ${detail}`)];
    });
}

export const changeLine = ({ adapter, message }: Change): string =>
  `${chalk.cyan(`changed by ${printable(adapter)}:`)} ${printable(message)}`;
