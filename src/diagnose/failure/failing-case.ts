// The one failure that minimize, bisect and export work on, whether it was a case or an exchange.
import { basename, extname, join } from "node:path";
import type { Judge } from "../../assert/judge.js";
import { parseCase, subjectOfCase } from "../../cases/load.js";
import { promote, savePromotion } from "../../cases/promote.js";
import type { Case } from "../../cases/schema.js";
import type { Exchange } from "../../core/exchange.js";
import type { Warn } from "../../core/options.js";
import type { Result } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { loadCases } from "../../replay/load-cases.js";
import { judgeExchange } from "../../replay/runner.js";
import { findInputs, readExchanges } from "../../traffic/input-files.js";
import { ConformError } from "../../util/errors.js";
import { plural } from "../../util/text.js";
import { readTextFile } from "../../util/text-file.js";
import { mainFinding } from "./main-finding.js";

export interface FailingCase {
  /** Fit for a file name. */
  name: string;
  data: Case;
  /** Where the case lies, with its own template beside it. */
  file: string;
  /** For an exchange: its verdict as recorded. */
  recorded?: Result;
}

interface Choice {
  exchange?: number;
  /** Words of the finding, for a recording in which no exchange is named. */
  finding?: string;
}

interface Loading {
  judge: Judge;
  /** Makes a folder that lasts for as long as the case is used. */
  makeFolder(): string;
  warn: Warn;
  signal?: AbortSignal;
}

export const toSubject = ({ name, file, data }: FailingCase, changed = data): Subject =>
  subjectOfCase({ id: name, ...changed }, file);

/** Targets look for a template beside the case, so the exchange is promoted into a folder of its own. */
function promoted(
  exchange: Exchange,
  recording: string,
  recorded: Result,
  { judge, makeFolder }: Loading,
): FailingCase {
  const promotion = promote(exchange, recording, judge.formats, judge.levels);
  if (!promotion) throw new ConformError(`the request of ${exchange.id} has no list of messages`);
  const folder = makeFolder();
  savePromotion(promotion, folder, true);
  const { name, data } = promotion;
  return { name: basename(name, extname(name)), data, file: join(folder, name), recorded };
}

async function fromRecordings(
  path: string,
  files: string[],
  choice: Choice,
  loading: Loading,
): Promise<FailingCase> {
  let count = 0;
  let last: [Exchange, string, Result] | undefined;
  const named: NonNullable<typeof last>[] = [];
  for await (const [exchange, file] of readExchanges(files, loading.warn)) {
    loading.signal?.throwIfAborted();
    count++;
    if (choice.exchange !== undefined && exchange.number !== choice.exchange) continue;
    last = [exchange, file, judgeExchange(exchange, file, loading.judge)];
    if (choice.exchange !== undefined) named.push(last);
    else if (mainFinding(last[2], choice.finding)) return promoted(...last, loading);
  }
  if (named.length > 1)
    throw new ConformError(
      `more than one recording has an exchange ${choice.exchange}. Name one of:\n${named.map(([, file]) => file).join("\n")}`,
    );
  if (last && (named.length === 1 || count === 1)) return promoted(...last, loading);
  if (count === 0) throw new ConformError(`no case or recorded exchange was found in ${path}`);
  const all = `the ${plural(count, "exchange")} in ${path}`;
  throw new ConformError(
    choice.exchange === undefined
      ? `none of ${all} ${choice.finding === undefined ? "failed" : "has that finding"}. Name one with --exchange`
      : `there is no exchange ${choice.exchange} among ${all}`,
  );
}

/** Of a recording, this takes the exchange that is named, or else the first that failed, or the only one. */
export async function loadFailingCase(path: string, choice: Choice, loading: Loading): Promise<FailingCase> {
  const { cases, recordings } = findInputs([path]);
  const [file] = cases;
  if (file === undefined || recordings.length > 0) return fromRecordings(path, recordings, choice, loading);
  if (cases.length > 1) throw new ConformError(`${path} holds ${cases.length} cases. Name one of them`);
  if (choice.exchange !== undefined)
    throw new ConformError(`--exchange goes with a recording, and ${file} is a case`);
  loadCases(cases, loading.judge.formats);
  return { name: basename(file, extname(file)), data: parseCase(readTextFile(file), file), file };
}
