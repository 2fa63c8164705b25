export type Limit = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs at most `count` tasks at once, in the order in which they were given. */
export function limit(count: number): Limit {
  const waiting: (() => void)[] = [];
  let free = count;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
