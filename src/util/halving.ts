/**
 * A smallest set of `parts` with which something still fails, given that it fails with all of them. One culprit
 * among n parts takes about 2 log n tries at most. Each try keeps the parts in their order, and has fewer of them
 * than the last one that failed.
 */
export async function findNeeded<Part>(
  parts: readonly Part[],
  failsWith: (kept: Part[]) => Promise<boolean>,
): Promise<Part[]> {
  /** It fails with `before`, all of `open` and `after`, and not without `open`. */
  async function narrow(before: Part[], open: Part[], after: Part[]): Promise<Part[]> {
    if (open.length <= 1) return open;
    const middle = Math.ceil(open.length / 2);
    const [first, second] = [open.slice(0, middle), open.slice(middle)];
    if (await failsWith([...before, ...first, ...after])) return narrow(before, first, after);
    const ofSecond = await narrow([...before, ...first], second, after);
    if (await failsWith([...before, ...ofSecond, ...after])) return ofSecond;
    return [...(await narrow(before, first, [...ofSecond, ...after])), ...ofSecond];
  }
  return parts.length === 0 || (await failsWith([])) ? [] : narrow([], [...parts], []);
}

/** The least count from 1 to `most` at which something fails, given that it does at `most`. */
export async function findFirstFailing(
  most: number,
  failsAt: (count: number) => Promise<boolean>,
): Promise<number> {
  let [passing, failing] = [0, most];
  while (failing - passing > 1) {
    const middle = Math.floor((passing + failing) / 2);
    if (await failsAt(middle)) failing = middle;
    else passing = middle;
  }
  return failing;
}
