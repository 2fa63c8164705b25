import { Document, type Scalar, visit } from "yaml";
import type { Case } from "./schema.js";

/** Only such text survives a block scalar, an editor that strips line ends, and a reviewer's eye. */
const fitsBlock = (text: string): boolean =>
  /^\n*\S/.test(text) && !/[^\S\n]$|[^\P{C}\n]|[^\S\n ]/mu.test(text);

function chooseScalarStyle(text: string): Scalar.Type | undefined {
  if (text.includes("\n"))
    return fitsBlock(text) && !text.endsWith("\n\n") ? "BLOCK_LITERAL" : "QUOTE_DOUBLE";
  return /\p{C}|[^\S ]/u.test(text) ? "QUOTE_DOUBLE" : undefined;
}

export function caseToYaml(data: Case, comments: string[] = []): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string") node.type = chooseScalarStyle(node.value);
    },
  });
  if (comments.length > 0)
    document.commentBefore = comments.map((line) => ` ${line.replace(/\s+/g, " ")}`).join("\n");
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
