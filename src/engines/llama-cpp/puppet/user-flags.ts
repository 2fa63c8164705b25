// The flags with which the user runs llama-server, sorted by what they mean to a puppet.
import { splitServerArgs } from "../server-args.js";
import { listFlags } from "../server-command.js";

export interface UserFlags {
  modelFile?: string;
  templateFile?: string;
  passed: string[];
  /** The names of the flags that are left out. Their values may be keys. */
  leftOut: string[];
}

export function sortUserFlags(args: readonly string[]): UserFlags {
  const flags: UserFlags = { passed: [], leftOut: [] };
  for (const { name, words } of listFlags(args)) {
    const [given = "", value] = words;
    if (name === "--model") flags.modelFile = value;
    else if (name === "--chat-template-file") flags.templateFile = value;
    // Any other flag may break the puppet, or make the server start programs and serve files.
    else if (name === "--chat-template" || splitServerArgs(words).parsing.length > 0)
      flags.passed.push(...words);
    else flags.leftOut.push(given);
  }
  return flags;
}
