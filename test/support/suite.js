import { describe } from "vitest";
import { lacking } from "./needs.js";
import { requireTier } from "./tiers.js";

/** A suite that is skipped, with the reason, where something that it needs is missing. */
export function describeWith(needs, name, body) {
  if (needs.some(({ isEngine }) => isEngine)) requireTier("engines", "starts a real server");
  const lack = lacking(...needs);
  if (!lack) return describe(name, body);
  process.stderr.write(`Skipped "${name}": it ${lack}\n`);
  return describe.skip(`${name} (${lack})`, body);
}
