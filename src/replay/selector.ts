import type { Subject } from "../core/subject.js";
import { explaining } from "../util/errors.js";

/** Tells what `--grep` selects. Without a pattern, that is everything. */
export function selector(grep = ""): (subject: Pick<Subject, "id" | "title" | "tags">) => boolean {
  const pattern = explaining("--grep", () => new RegExp(grep, "i"));
  return ({ id, title, tags }) => [id, ...(title ? [title] : []), ...tags].some((text) => pattern.test(text));
}
