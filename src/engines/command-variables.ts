// The variables that a command line sets for its server, as in `env NAME=VALUE server`.
import { basename } from "node:path";

const ASSIGNMENT = /^([A-Z_][A-Z\d_]*)=(.*)$/s;

/** Parts the assignments to the server's own variables from the words that start it. An `env` that is left with none goes too. */
export function splitVariables(words: readonly string[], prefix: string) {
  const assigned: Record<string, string> = {};
  if (basename(words[0] ?? "") !== "env") return { assigned, rest: [...words] };
  const end = words.findIndex((word, at) => at > 0 && !ASSIGNMENT.test(word));
  const others: string[] = [];
  for (const word of words.slice(1, Math.max(end, 1))) {
    const [, name = "", value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (name.startsWith(prefix)) assigned[name] = value;
    else others.push(word);
  }
  const after = words.slice(Math.max(end, 1));
  const needsEnv = others.length > 0 || (after[0]?.startsWith("-") ?? true);
  return { assigned, rest: needsEnv ? [words[0] ?? "", ...others, ...after] : after };
}
