// The flags with which the user runs vLLM or SGLang. The two name their parsers alike.

import type { EngineTraits } from "../core/engine-traits.js";
import { ConformError } from "../util/errors.js";
import { FlagSyntax } from "./flags.js";
import { genericTraits } from "./generic.js";
import type { UserFlags } from "./replay.js";

export interface EngineFlags {
  tool?: string;
  reasoning?: string;
  templateFile?: string;
  passed: string[];
  /** The names of the flags that are left out. Their values may be keys. */
  leftOut: string[];
}

const NAMING_FLAGS = new Map<string, "tool" | "reasoning" | "templateFile">([
  ["--tool-call-parser", "tool"],
  ["--reasoning-parser", "reasoning"],
  ["--chat-template", "templateFile"],
]);
const ALWAYS_ON = "--enable-auto-tool-choice";

/** Both are Python programs, which take `--flag=value` too. */
const syntax = new FlagSyntax();

export function sortEngineFlags(args: readonly string[] = [], passable: readonly string[] = []): EngineFlags {
  const sorted: EngineFlags = { passed: [], leftOut: [] };
  for (const { name: flag, values } of syntax.list(args)) {
    if (flag === "") continue;
    const field = NAMING_FLAGS.get(flag);
    if (field && !values[0]) throw new ConformError(`${flag} after -- needs a value`);
    if (field) sorted[field] = values[0];
    else if (passable.includes(flag)) sorted.passed.push(flag, ...values);
    else if (flag !== ALWAYS_ON) sorted.leftOut.push(flag);
  }
  return sorted;
}

/** The words that name these parsers to either engine. */
export const parserFlags = ({ tool, reasoning }: Pick<EngineFlags, "tool" | "reasoning">): string[] => [
  ...(tool ? ["--tool-call-parser", tool] : []),
  ...(reasoning ? ["--reasoning-parser", reasoning] : []),
];

export function sortReplayFlags(args: readonly string[], passable?: readonly string[]): UserFlags {
  const sorted = sortEngineFlags(args, passable);
  const { templateFile, passed, leftOut } = sorted;
  return { templateFile, passed: [...parserFlags(sorted), ...passed], leftOut };
}

/** Without a reasoning parser, neither engine looks for thinking. */
export const parsingFacts: EngineTraits["parsingFacts"] = (args, request) => ({
  ...genericTraits.parsingFacts(undefined, request),
  keepsReasoningInContent: args && !syntax.has(args, "--reasoning-parser"),
});
