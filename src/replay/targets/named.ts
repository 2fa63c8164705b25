// Which targets the options name.

import { REPLAY_ENGINES, type ReplayEngine } from "../../engines/registry.js";
import { eitherOf } from "../../util/lists.js";
import type { TargetOptions } from "./options.js";

/** The options that name targets. */
const TARGET_KINDS = [
  ...REPLAY_ENGINES.map(({ replay }) => replay.option),
  ...(["server", "parser", "parserCmd"] as const),
];

export const namedEngines = (options: TargetOptions): ReplayEngine[] =>
  REPLAY_ENGINES.filter(({ replay }) => options[replay.option]?.length);

export const namesTarget = (options: TargetOptions): boolean =>
  TARGET_KINDS.some((kind) => options[kind]?.length);

/** Whether a target makes use of the user's own template, whatever cases it runs. */
export const takesOwnTemplate = (options: TargetOptions): boolean =>
  namedEngines(options).some(({ replay }) => replay.sortFlags);

/** The flags that name these engines, as a sentence lists them. */
export const listEngineFlags = (fits: (engine: ReplayEngine) => unknown = () => true): string =>
  eitherOf(REPLAY_ENGINES.filter(fits).map(({ replay }) => `--${replay.flag}`));

export const ENGINES_WITH_FLAGS = listEngineFlags(({ replay }) => replay.sortFlags);

export const OWN_TEMPLATE_UNUSED = `without ${ENGINES_WITH_FLAGS}, --template and --model-file go only with the bundled cases or --generate`;
