// YAML and JSON files that people write, with errors that point at the line.
import { type ErrorCode, isCollection, isNode, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { MAX_NESTING } from "../core/nesting.js";
import { ConformError, explaining } from "../util/errors.js";

const TOO_DEEP = `it is nested over the limit of ${MAX_NESTING} levels`;
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: "a file holds one document",
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

function describeIssue(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string } {
  if (issue.code === "unrecognized_keys")
    return { path: [...issue.path, ...issue.keys.slice(0, 1)], message: "unknown field" };
  return { path: issue.path, message: issue.message.replace(/^Invalid input: /, "") };
}

/** JSON is read as the YAML that it also is. */
export function parseData<T>(text: string, file: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter();
  const options = { lineCounter, intAsBigInt: true, prettyErrors: false, stringKeys: true };
  const document = explaining(file, () => parseDocument(text.replace(/\r\n?/g, "\n"), options));
  const fail = (offset: number, message: string): never => {
    const { line, col } = lineCounter.linePos(offset);
    throw new ConformError(`${file}:${line}:${col}: ${message}`);
  };
  const [error] = document.errors;
  if (error) fail(error.pos[0], MESSAGES[error.code] ?? error.message);
  visit(document, {
    Collection(_, node, ancestors) {
      if (ancestors.length > MAX_NESTING && ancestors.filter(isCollection).length > MAX_NESTING)
        fail(node.range?.[0] ?? 0, TOO_DEEP);
    },
    Scalar(_, node) {
      if (typeof node.value === "bigint" && Number.isSafeInteger(Number(node.value)))
        node.value = Number(node.value);
    },
    Alias(_, alias, ancestors) {
      const target = alias.resolve(document);
      if (target && ancestors.includes(target))
        fail(alias.range?.[0] ?? 0, "an alias refers to its own parent");
    },
  });
  const parsed = schema.safeParse(explaining(file, () => document.toJS()));
  if (parsed.success) return parsed.data;

  const { path, message } = parsed.error.issues.map(describeIssue)[0] ?? { path: [], message: "invalid" };
  const nearest = path.map((_, cut) => document.getIn(path.slice(0, path.length - cut), true)).find(isNode);
  return fail(nearest?.range?.[0] ?? 0, path.length > 0 ? `${path.join(".")}: ${message}` : message);
}
