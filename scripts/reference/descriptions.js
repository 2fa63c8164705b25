// The code has no sentence for an adapter, a format or a known fault. The YAML files beside this one do.
import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** @param {string} file */
export const readDescriptions = (file) => parse(readFileSync(new URL(file, import.meta.url), "utf8"));

/**
 * @param {string} file
 * @param {Iterable<string>} described
 * @param {Iterable<string>} existing
 */
export function demandSameNames(file, described, existing) {
  const [inFile, inCode] = [new Set(described), new Set(existing)];
  const lacking = [...inCode].filter((name) => !inFile.has(name));
  const gone = [...inFile].filter((name) => !inCode.has(name));
  if (lacking.length > 0) throw new Error(`scripts/reference/${file} lacks ${lacking.join(", ")}`);
  if (gone.length > 0) throw new Error(`scripts/reference/${file} has the unknown ${gone.join(", ")}`);
}
