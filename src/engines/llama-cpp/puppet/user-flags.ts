// The flags with which the user runs llama-server, sorted by what they mean to a puppet.
import type { UserFlags } from "../../replay.js";
import { llamaFlags, parsingFlags } from "../flags.js";

export function sortUserFlags(args: readonly string[]): UserFlags {
  const flags: UserFlags = { passed: [], leftOut: [] };
  for (const { name, values, words } of llamaFlags.list(args)) {
    if (name === "--model") flags.modelFile = values[0];
    else if (name === "--chat-template-file") flags.templateFile = values[0];
    // Any other flag may break the puppet, or make the server start programs and serve files.
    else if (name === "--chat-template" || parsingFlags(words).length > 0) flags.passed.push(...words);
    // The value of a `--flag=value` may be a key.
    else flags.leftOut.push(words[0]?.replace(/=.*/s, "=...") ?? "");
  }
  if (llamaFlags.has(args, "--chat-template"))
    flags.refusal = "--chat-template cannot be checked. Save it, and give --chat-template-file";
  return flags;
}
