// The commands that act on one result, as a user may paste them into their shell.
import type { Column, Finding, Result } from "../../../core/result.js";
import { type Word, withSecretVariables } from "../../../util/shells/command.js";
import { listSecrets } from "../../../util/shells/write.js";
import { escapeRegExp, unicodeEscape } from "../../../util/text.js";
import { writeOwnCommand } from "../../next-steps.js";
import type { About } from "../../page/about.js";

export interface ShellCommand {
  name: string;
  line: string;
  /** The variables without which it refuses to run. */
  secrets: string[];
}

/** Control characters are spelt out, since a terminal would act on them. */
const exactly = (id: string): string => `^${escapeRegExp(id).replace(/\p{Cc}/gu, unicodeEscape)}$`;

/** An exchange's id is the name of its file, with or without the extension, and its number. */
function exchangeNumber({ case: id, file }: Pick<Result, "case" | "file">): string | undefined {
  const [, name, number] = /([^/]*)#(\d+)$/.exec(id) ?? [];
  const base = file.replace(/.*[\\/]/s, "");
  return name === base || name === base.replace(/\.jsonl$/i, "") ? number : undefined;
}

/** Of a column's flags, `promote` takes only those that say how to judge. */
const judgingFlags = (args: string[]): string[] =>
  args.flatMap((word, at) =>
    ["--rule", "--config", "--formats"].includes(word) ? args.slice(at, at + 2) : [],
  );

/** The size of the user's context is no part of a case, so a run of the case alone would pass. */
function failsOnlyForRoom(findings: readonly Finding[] = []): boolean {
  const errors = findings.filter(({ severity }) => severity === "error");
  return errors.length > 0 && errors.every(({ code }) => code === "too-small");
}

/** The rerun must not replace this report's own file. */
export function commandsFor(
  result: Pick<Result, "case" | "file" | "status" | "findings">,
  column?: Column,
  { file: reportName, ...starting }: Pick<About, "file" | "program" | "shell"> = {},
): ShellCommand[] {
  if (failsOnlyForRoom(result.findings)) return [];
  // A bare word would be taken for a flag or a command.
  const file = /^-|^\w+$/.test(result.file) ? `./${result.file}` : result.file;
  const number = exchangeNumber(result);
  const exchange = number ? ["--exchange", number] : [];
  const args = column?.args ?? [];
  const runFlags = withSecretVariables(args);
  const isFailure = result.status === "fail" || result.status === "blocked";
  const html = reportName === "rerun.html" ? "reports/rerun-2.html" : "reports/rerun.html";
  const command = (name: string, ...words: Word[]): ShellCommand[] => [
    { name, line: writeOwnCommand(words, starting), secrets: listSecrets({ words }) },
  ];
  return [
    ...command("Rerun", file, "--grep", exactly(result.case), "--html", html, ...runFlags),
    ...(number ? command("Promote", "promote", file, ...exchange, ...judgingFlags(args)) : []),
    ...(isFailure ? command("Export", "export", file, ...exchange, ...runFlags) : []),
  ];
}
