// What is not judged beside the traffic, and what is printed in its place.
import type { Exchange } from "../core/exchange.js";
import { WarningFilter } from "../report/exchange-line.js";
import { changeLine } from "../report/terminal-text.js";
import { describeRepair } from "../traffic/recording/client-view.js";

/** Judging takes some twenty times a request's size in memory, which the model may need. */
const MAX_JUDGED_BYTES = 24 * 2 ** 20;
/** Beyond this backlog, exchanges go unjudged, so that memory stays flat. */
const MAX_BACKLOG = 64;
const MAX_BACKLOG_BYTES = 128 * 2 ** 20;

export const isTooLargeToJudge = ({ request }: Exchange): boolean => request.body.length > MAX_JUDGED_BYTES;

/** `sizes` are those of the requests that wait to be judged. */
export const isBacklogFull = (sizes: readonly number[]): boolean =>
  sizes.length >= MAX_BACKLOG || sizes.reduce((sum, size) => sum + size, 0) > MAX_BACKLOG_BYTES;

/** A change to the traffic gets its line even where its exchange gets no verdict. */
export class UnjudgedLines {
  readonly #told = new WarningFilter();

  constructor(readonly isRecorded: boolean) {}

  /** Empty for an exchange that was only passed over, and has no news. */
  describe(exchange: Exchange): string {
    const { number, changes = [], repair, replyChanges = [] } = exchange;
    const fresh = [...changes, ...replyChanges].filter((change) => this.#told.isNew(change));
    const news = repair ? [...fresh, describeRepair(repair)] : fresh;
    const isTooLarge = isTooLargeToJudge(exchange);
    if (!isTooLarge && news.length === 0) return "";
    const fate = isTooLarge ? "is too large to be judged beside the traffic" : "was not judged";
    const advice = this.isRecorded ? " Judge the recording afterwards." : "";
    return [`#${number} ${fate}.${advice}`, ...news.map(changeLine)].join("\n     ");
  }
}
