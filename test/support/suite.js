import { describe } from "vitest";
import { lacking } from "./needs.js";

/** A suite that is skipped, with the reason, where something that it needs is missing. */
export function describeWith(needs, name, body) {
  const lack = lacking(...needs);
  if (!lack) return describe(name, body);
  process.stderr.write(`Skipped "${name}": it ${lack}\n`);
  return describe.skip(`${name} (${lack})`, body);
}
