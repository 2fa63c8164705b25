// The flags with which the user runs vLLM or SGLang. The two name their parsers alike.
import { ConformError } from "../../util/errors.js";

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

/** Words in front of the first flag, such as `vllm serve MODEL`, belong to none. */
function* eachFlag(args: readonly string[]): Generator<[flag: string, values: string[]]> {
  const starts = args.flatMap((word, at) => (/^--?[a-z]/i.test(word) ? at : []));
  for (const [index, start] of starts.entries()) {
    const [flag = "", joined] = (args[start] ?? "").split(/=(.*)/s);
    yield [
      flag.replaceAll("_", "-"),
      joined === undefined ? args.slice(start + 1, starts[index + 1]) : [joined],
    ];
  }
}

export function sortEngineFlags(args: readonly string[] = [], passable: readonly string[] = []): EngineFlags {
  const sorted: EngineFlags = { passed: [], leftOut: [] };
  for (const [flag, values] of eachFlag(args)) {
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
