import pLimit from "p-limit";

/** Each holds servers of its own while it is examined. */
const SUBJECTS_AT_ONCE = 4;

/** The outcomes stand in the order of the items. */
export function mapAFewAtOnce<T, R>(items: Iterable<T>, work: (item: T) => Promise<R>): Promise<R[]> {
  const inTurn = pLimit(SUBJECTS_AT_ONCE);
  return Promise.all([...items].map((item) => inTurn(work, item)));
}
