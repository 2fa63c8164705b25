// The one failure that minimize, bisect and export work on, whether it was a case or an exchange.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import type { Judge } from "../../assert/judge.js";
import { parseCase, subjectOfCase } from "../../cases/load.js";
import type { Case } from "../../cases/schema.js";
import { readTextFile } from "../../cases/text-file.js";
import { ConformError, explaining } from "../../model/errors.js";
import type { Exchange } from "../../model/exchange.js";
import type { Result } from "../../model/result.js";
import type { Subject } from "../../model/subject.js";
import { plural } from "../../model/text.js";
import { promote, savePromotion } from "../../recorder/promote.js";
import { subjectOfExchange } from "../../recorder/subject.js";
import { findInputs, loadCases, readExchanges } from "../../replay/inputs.js";
import { mainFinding } from "./symptom.js";

export interface FailingCase {
  /** Fit for a file name. */
  name: string;
  data: Case;
  /** Where the case lies, with its own template beside it. */
  file: string;
  /** For an exchange: its verdict as recorded. */
  recorded?: Result;
}

export interface Choice {
  exchange?: number;
  /** Words of the finding, for a recording in which no exchange is named. */
  finding?: string;
}

export const toSubject = ({ name, file, data }: FailingCase, changed = data): Subject =>
  subjectOfCase({ id: name, ...changed }, file);

/** Targets look for a template beside the case, so the exchange is promoted into a folder of its own. */
function promoted(exchange: Exchange, recording: string, recorded: Result, judge: Judge): FailingCase {
  const promotion = promote(exchange, recording, judge.formats, judge.levels);
  if (!promotion) throw new ConformError(`the request of ${exchange.id} has no list of messages`);
  const folder = explaining("cannot make a temporary folder", () =>
    mkdtempSync(join(tmpdir(), "conform-case-")),
  );
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  savePromotion(promotion, folder, true);
  const { name, data } = promotion;
  return { name: basename(name, extname(name)), data, file: join(folder, name), recorded };
}

async function fromRecordings(
  path: string,
  files: string[],
  choice: Choice,
  judge: Judge,
  warn: (message: string) => void,
): Promise<FailingCase> {
  let count = 0;
  let last: [Exchange, string, Result] | undefined;
  const named: NonNullable<typeof last>[] = [];
  for await (const [exchange, file] of readExchanges(files, warn)) {
    count++;
    if (choice.exchange !== undefined && exchange.number !== choice.exchange) continue;
    const subject = subjectOfExchange(exchange, file, judge.formats);
    last = [exchange, file, judge.judge(subject, "recorded", subject.recorded)];
    if (choice.exchange !== undefined) named.push(last);
    else if (mainFinding(last[2], choice.finding)) return promoted(...last, judge);
  }
  if (named.length > 1)
    throw new ConformError(
      `more than one recording has an exchange ${choice.exchange}. Name one of:\n${named.map(([, file]) => file).join("\n")}`,
    );
  if (last && (named.length === 1 || count === 1)) return promoted(...last, judge);
  if (count === 0) throw new ConformError(`no case or recorded exchange was found in ${path}`);
  const all = `the ${plural(count, "exchange")} in ${path}`;
  throw new ConformError(
    choice.exchange === undefined
      ? `none of ${all} ${choice.finding === undefined ? "failed" : "has that finding"}. Name one with --exchange`
      : `there is no exchange ${choice.exchange} among ${all}`,
  );
}

/** Of a recording, this takes the exchange that is named, or else the first that failed, or the only one. */
export async function loadFailingCase(
  path: string,
  choice: Choice,
  judge: Judge,
  warn: (message: string) => void,
): Promise<FailingCase> {
  const { cases, recordings } = findInputs([path]);
  const [file] = cases;
  if (file === undefined || recordings.length > 0)
    return fromRecordings(path, recordings, choice, judge, warn);
  if (cases.length > 1) throw new ConformError(`${path} holds ${cases.length} cases. Name one of them`);
  if (choice.exchange !== undefined)
    throw new ConformError(`--exchange goes with a recording, and ${file} is a case`);
  loadCases(cases, judge.formats);
  return { name: basename(file, extname(file)), data: parseCase(readTextFile(file), file), file };
}
