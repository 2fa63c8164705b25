// Newer builds leave the output out of a parse error, and log it on lines of its own that name no task.
import type { Task } from "./tasks.js";

export const UNPARSED_START = /^\w+: unparsed [\w -]+ output:/;
export const UNPARSED_END = /^=== END ===\r?$/;

/** The parser does not see a stop word, and a stream runs on for a moment after its parser has failed. */
const MAX_UNSEEN_TOKENS = 8;

/** What no transport of a log changes. */
const visibleAscii = (bytes: string): string => bytes.replace(/[^!-~]+/g, "");

/** How much of the task's output ends the quote. -1 if none does. */
function quotedLength(quote: string, { tokens, finished }: Task): number {
  const pieces = tokens.map(({ piece }) => visibleAscii(piece));
  if (pieces.every((piece) => piece === "")) return finished ? 0 : -1;
  for (let unseen = 0; unseen <= MAX_UNSEEN_TOKENS && unseen < pieces.length; unseen++) {
    const output = pieces.slice(0, pieces.length - unseen).join("");
    if (output && quote.endsWith(output)) return output.length;
  }
  return -1;
}

/** The tasks whose output these lines end with. One that wrote only the last words gives way to one that wrote more. */
export function tasksQuotedIn(lines: string[], tasks: Task[]): Task[] {
  const quote = visibleAscii(lines.join(""));
  const lengths = tasks.map((task) => quotedLength(quote, task));
  const longest = Math.max(0, ...lengths);
  return tasks.filter((_, index) => lengths[index] === longest);
}
