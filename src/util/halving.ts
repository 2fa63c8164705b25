/**
 * A smallest set of `parts` with which something still fails, given that it fails with all of them. One culprit
 * among n parts takes about 2 log n tries at most.
 */
export async function findNeeded<Part>(
  parts: readonly Part[],
  failsWith: (kept: readonly Part[]) => Promise<boolean>,
): Promise<Part[]> {
  /** It fails with `kept` and all of `open`, and not with `kept` alone. */
  async function narrow(kept: readonly Part[], open: readonly Part[]): Promise<Part[]> {
    if (open.length <= 1) return [...open];
    const middle = Math.ceil(open.length / 2);
    const [first, second] = [open.slice(0, middle), open.slice(middle)];
    if (await failsWith([...kept, ...first])) return narrow(kept, first);
    const ofSecond = await narrow([...kept, ...first], second);
    if (await failsWith([...kept, ...ofSecond])) return ofSecond;
    return [...(await narrow([...kept, ...ofSecond], first)), ...ofSecond];
  }
  return parts.length === 0 || (await failsWith([])) ? [] : narrow([], parts);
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
