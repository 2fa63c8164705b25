// The flags with which the user runs llama-server, sorted by what they mean to a puppet.
import { splitServerArgs } from "../server-args.js";

export interface UserFlags {
  modelFile?: string;
  templateFile?: string;
  passed: string[];
  /** The names of the flags that are left out. Their values may be keys. */
  leftOut: string[];
}

export function sortUserFlags(args: readonly string[]): UserFlags {
  const groups: string[][] = [];
  for (const word of args) {
    const last = groups.at(-1);
    if (last && !/^--?[a-z]/i.test(word)) last.push(word);
    else groups.push([word]);
  }
  const flags: UserFlags = { passed: [], leftOut: [] };
  for (const [given = "", ...values] of groups) {
    const flag = given.replaceAll("_", "-");
    if (flag === "-m" || flag === "--model") flags.modelFile = values[0];
    else if (flag === "--chat-template-file") flags.templateFile = values[0];
    // Any other flag may break the puppet, or make the server start programs and serve files.
    else if (flag === "--chat-template" || splitServerArgs([given, ...values]).parsing.length > 0)
      flags.passed.push(given, ...values);
    else flags.leftOut.push(given);
  }
  return flags;
}
