// The `promote` workflow: turns recorded exchanges into case files.

import { join } from "node:path";
import { promote as promoteExchange, savePromotion } from "../cases/promote.js";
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
import { loadFormats } from "../formats/plugin-module.js";
import { loadLevels, RULE_OPTIONS } from "../replay/config.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { ConformError } from "../util/errors.js";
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
}

export interface PromoteOutcome {
  cases: PromotedCase[];
}

/** Where a case exists with other content, the rest are written, and then it rejects with a `ConformError`. */
export async function promote(options: PromoteOptions): Promise<PromoteOutcome> {
  const {
    out,
    force = false,
    redact = false,
    signal,
    warn = ignore,
  } = checkOptions(PROMOTE_OPTIONS, options);
  const formats = await loadFormats(options.formats);
  const levels = loadLevels(options);
  const wanted = options.exchange === undefined ? undefined : [options.exchange].flat();
  const { recordings } = findInputs(options.recordings);
  const seen = new Set<number>();
  const cases: PromotedCase[] = [];
  const conflicts: string[] = [];
  const secrets = new SecretScreen(redact, formats);
  for await (const [exchange, file] of readExchanges(recordings, warn)) {
    signal?.throwIfAborted();
    seen.add(exchange.number);
    if (wanted && !wanted.includes(exchange.number)) continue;
    const promotion = promoteExchange(exchange, file, formats, levels);
    if (!promotion) {
      const { recorded } = subjectOfExchange(exchange, file, formats);
      const reason = "skipped" in recorded ? recorded.skipped : NO_CONVERSATION;
      warn(`${exchange.id} was skipped: ${reason}`);
      continue;
    }
    const path = join(out, promotion.name);
    const data = await secrets.screenCase(promotion.data, path);
    const comment = await secrets.screen(promotion.comment, path);
    const saved = savePromotion({ ...promotion, data, comment }, out, force);
    if (saved === "conflict") {
      conflicts.push(path);
      continue;
    }
    const { review } = promotion;
    const promoted = { path, exchange: exchange.number, written: saved === "written", review };
    cases.push(promoted);
    options.onCase?.(promoted);
    if (promoted.written && review) warn(`${path} needs review: ${review}`);
  }

  secrets.report(warn);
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
