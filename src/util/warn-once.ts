type Warn = (message: string) => void;

/** What clients send can decide a warning's words, so they could fill the terminal. */
const MAX_WARNINGS = 20;

export function withoutRepeats(warn: Warn, most = MAX_WARNINGS): Warn {
  const told = new Set<string>();
  return (message) => {
    if (told.has(message) || told.size >= most) return;
    told.add(message);
    warn(message);
  };
}
