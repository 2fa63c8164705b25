import type { Warn } from "../core/options.js";

/** What clients send decides a warning's words, so they could fill the terminal. */
const MAX_WARNINGS = 20;

export function onceEach(warn: Warn): Warn {
  const told = new Set<string>();
  return (message) => {
    if (told.has(message) || told.size >= MAX_WARNINGS) return;
    told.add(message);
    warn(message);
  };
}
