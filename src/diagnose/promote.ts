// The `promote` workflow: turns recorded exchanges into case files.

import { join } from "node:path";
import { faultsToKeep } from "../assert/findings.js";
import { Judge } from "../assert/judge.js";
import { type Promotion, promote as promoteExchange, savePromotion } from "../cases/promote.js";
import { checkOptions } from "../core/check-options.js";
import {
  callback,
  type Given,
  list,
  named,
  type Option,
  positional,
  required,
  text,
  toggle,
  withDefault,
} from "../core/option-kinds.js";
import { COMMON_OPTIONS, exchangeNumber, ignore, redactOption } from "../core/options.js";
import type { Difference, Result } from "../core/result.js";
import { loadFormats } from "../formats/plugin-module.js";
import { loadLevels, RULE_OPTIONS } from "../replay/config.js";
import { judgeExchange } from "../replay/runner.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { ConformError } from "../util/errors.js";
import { remember } from "../util/remember.js";
import { plural } from "../util/text.js";
import { SecretScreen } from "./secret-screen.js";

const NO_CONVERSATION = "its request holds no conversation, or is nested too deeply";

const exchangeList = list(
  exchangeNumber("Only the exchange with this number, as printed while recording. Default: all"),
);

const exchangesOption: Option<number | readonly number[]> = {
  ...exchangeList,
  takes: "a number or a list of numbers",
  fits: (value) => typeof value === "number" || exchangeList.fits(value),
  fromWords: (words) => exchangeList.fromWords?.(words.flatMap((word) => word.split(","))),
};

export const PROMOTE_OPTIONS = {
  recordings: required(positional(list(text("Recordings, or folders of them")))),
  exchange: exchangesOption,
  out: withDefault("cases", named("a path", "The folder for the cases")),
  force: toggle("Overwrite a case that was changed since it was promoted"),
  redact: redactOption,
  ...COMMON_OPTIONS,
  ...RULE_OPTIONS,
  onCase: callback<[promoted: PromotedCase]>("Gets each case as soon as it is saved"),
};

export type PromoteOptions = Given<typeof PROMOTE_OPTIONS>;

export interface PromotedCase {
  path: string;
  /** The number of its exchange. */
  exchange: number;
  /** False if the file was already there with this content. */
  written: boolean;
  /** Why the case cannot be trusted until someone has read it. */
  review?: string;
  /** Its fault lies in an output that was not captured, so only a live model can show it again. */
  needsLiveModel?: true;
}

export interface PromoteOutcome {
  cases: PromotedCase[];
}

/** A server that altered a secret may well leave its placeholder alone. */
function liesInSecret({ expected, actual, offset }: Difference, secrets: SecretScreen): boolean {
  if (typeof expected !== "string" || offset === undefined || actual === "") return false;
  const masked = secrets.hide(expected);
  const isMasked = (at: number): boolean => masked[at] !== expected[at];
  return isMasked(offset) && isMasked(offset - 1);
}

function findFaultInSecret(recorded: Result, secrets: SecretScreen): string | undefined {
  const fault = faultsToKeep(recorded.findings).find(({ evidence }) =>
    evidence.differences?.some((difference) => liesInSecret(difference, secrets)),
  );
  return fault && `its fault, ${fault.rule}, lies inside a secret and may be gone`;
}

/** The promotion as it may be written. Where masking may have cost it its fault, it needs a review. */
async function screenPromotion(
  promotion: Promotion,
  path: string,
  judgeRecorded: () => Result,
  secrets: SecretScreen,
): Promise<Promotion> {
  const { data, change } = await secrets.screenCase(promotion.data, path);
  const { comment, review } = secrets.hide({ comment: promotion.comment, review: promotion.review });
  const loss = data === promotion.data ? undefined : (change ?? findFaultInSecret(judgeRecorded(), secrets));
  if (loss === undefined) return { ...promotion, data, comment, review };
  const warning = `its secrets were masked, which --no-redact prevents, and ${loss}`;
  const reasons = [review, warning].filter(Boolean).join(". Also, ").replace(/\s+/g, " ").replace(/\.$/, "");
  const tagged = { ...data, tags: ["needs-review"] };
  return { ...promotion, data: tagged, comment: `NEEDS REVIEW: ${reasons}.`, review: reasons };
}

/** Where a case exists with other content, the rest are written, and then it rejects with a `ConformError`. */
export async function promote(options: PromoteOptions): Promise<PromoteOutcome> {
  const { out, force = false, redact = true, signal, warn = ignore } = checkOptions(PROMOTE_OPTIONS, options);
  const formats = await loadFormats(options.formats);
  const levels = loadLevels(options);
  const wanted = options.exchange === undefined ? undefined : [options.exchange].flat();
  const lastWanted = wanted ? Math.max(...wanted) : Infinity;
  const { recordings } = findInputs(options.recordings);
  const seen = new Set<number>();
  const cases: PromotedCase[] = [];
  const conflicts: string[] = [];
  // A screen for each recording, so that a case's placeholders do not depend on what else is promoted.
  const screens = new Map<string, SecretScreen>();
  for await (const [exchange, file] of readExchanges(recordings, warn)) {
    signal?.throwIfAborted();
    seen.add(exchange.number);
    const secrets = remember(screens, file, () => new SecretScreen(redact, formats));
    // An earlier exchange may be the only one that shows a text to be a secret.
    if (redact && exchange.number <= lastWanted) {
      const { request, native, output } = subjectOfExchange(exchange, file, formats);
      await secrets.redactor.learn([request, native, output]);
    }
    if (wanted && !wanted.includes(exchange.number)) continue;
    const promotion = promoteExchange(exchange, file, formats, levels);
    if (!promotion) {
      const { recorded } = subjectOfExchange(exchange, file, formats);
      const reason = "skipped" in recorded ? recorded.skipped : NO_CONVERSATION;
      warn(`${exchange.id} was skipped: ${reason}`);
      continue;
    }
    const path = join(out, promotion.name);
    const judgeRecorded = (): Result => judgeExchange(exchange, file, new Judge(formats, levels));
    const screened = await screenPromotion(promotion, path, judgeRecorded, secrets);
    const saved = savePromotion(screened, out, force);
    if (saved === "conflict") {
      conflicts.push(path);
      continue;
    }
    const { review } = screened;
    const needsLiveModel = screened.data.needs_output || undefined;
    const promoted = {
      path,
      exchange: exchange.number,
      written: saved === "written",
      review,
      needsLiveModel,
    };
    cases.push(promoted);
    options.onCase?.(promoted);
    if (promoted.written && review) warn(`${path} needs review: ${review}`);
  }

  for (const secrets of screens.values()) secrets.report(warn);
  const where = options.recordings.join(", ");
  if (seen.size === 0) throw new ConformError(`no recorded exchange was found in ${where}`);
  const absent = wanted?.find((number) => !seen.has(number));
  if (absent)
    throw new ConformError(
      `there is no exchange ${absent} among the ${plural(seen.size, "exchange")} in ${where}`,
    );
  if (conflicts.length > 0)
    throw new ConformError(
      `these cases exist with other content, and were kept. Use --force to overwrite them:\n${conflicts.join("\n")}`,
    );
  return { cases };
}
