import chalk from "chalk";
import { type Json, stringifyJson } from "../model/json.js";
import type { Difference, Finding, Status } from "../model/result.js";
import { clip } from "../model/text.js";

const BEFORE = 32;
const AFTER = 64;
const MAX_DIFFERENCES = 4;

/** Text from a model, a server or a file, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  const escaped = (character: string): string =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

const STATUS_COLOURS = {
  pass: chalk.green,
  fail: chalk.red,
  error: chalk.red,
  blocked: chalk.magenta,
  skip: chalk.dim,
};

export const inColourOf = (status: Status, text: string): string => STATUS_COLOURS[status](text);

const inQuotes = (text: string): string => printable(JSON.stringify(text).slice(1, -1));

function sharedEnding(a: string, b: string, limit: number): number {
  let length = 0;
  while (length < limit && a[a.length - 1 - length] === b[b.length - 1 - length]) length++;
  return length;
}

/** Two strings around the place where they part, with the part that differs marked. */
function stringLines(expected: string, actual: string, offset: number): [string, string, string] {
  const ending = sharedEnding(expected, actual, Math.min(expected.length, actual.length) - offset);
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

export function findingHeadline({ rule, layer, severity, message }: Finding): string {
  const name = severity === "error" ? chalk.red(rule) : chalk.yellow(`${rule} (warning)`);
  return `${name} ${chalk.cyan(`[${layer}]`)} ${printable(message)}`;
}

/** A result's findings with their evidence. What two findings share is shown once. */
export function findingLines(findings: Finding[], attemptCount: number): string[] {
  const shown = new Set<string>();
  const once = (lines: string[]): string[] => {
    const key = lines.join("\n");
    return shown.has(key) || !shown.add(key) ? [] : lines;
  };
  const lines = findings.flatMap((finding) => {
    const { differences = [], quotes = [] } = finding.evidence;
    const sides =
      finding.rule === "stream-differs" ? ["whole", finding.attempts?.[0] ?? ""] : ["expected", "actual"];
    const only =
      finding.attempts && finding.attempts.length < attemptCount && finding.rule !== "stream-differs";
    const evidence = [
      ...differences
        .slice(0, MAX_DIFFERENCES)
        .flatMap((difference) => once(differenceLines(difference, sides))),
      ...quotes
        .filter((quote) => quote.in !== "error")
        .slice(0, 1)
        .map(
          (quote) => `${chalk.bold(quote.in)} at ${quote.offset}: ${printable(clip(quote.text, 2 * AFTER))}`,
        ),
    ];
    return [
      findingHeadline(finding) + (only ? chalk.dim(` (${finding.attempts?.join(", ")} only)`) : ""),
      ...evidence.map((line) => `  ${line}`),
    ];
  });
  const next = findings.find(({ severity, next }) => severity === "error" && next)?.next;
  return next ? [...lines, chalk.dim(`Next: ${printable(next)}`)] : lines;
}
