// The config file, and the options that switch rules.
import { existsSync } from "node:fs";
import { z } from "zod";
import type { Levels } from "../assert/findings.js";
import { RULES } from "../assert/rules/index.js";
import { parseData } from "../cases/data-file.js";
import { LEVELS } from "../core/result.js";
import { CONFIG_FILES } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { readTextFile } from "../util/text-file.js";

export interface RuleOptions {
  /** Each is `ID=off`, `ID=warning`, `ID=error` or `ID=on`, and wins over the config file. */
  rule?: readonly string[];
  /** Default: `conform.config.yaml`, if it is in the working folder. */
  config?: string;
}

const IDS = RULES.map(({ id }) => id);
const level = z.preprocess(
  (value) => String(value).toLowerCase(),
  z.enum([...LEVELS, "on"], "expected off, warning, error or on"),
);
const config = z
  .strictObject({
    version: z.literal(1).optional(),
    rules: z.strictObject(Object.fromEntries(IDS.map((id) => [id, level.optional()]))).nullish(),
  })
  .nullable();

export function loadLevels(args: RuleOptions): Levels {
  const file = args.config ?? CONFIG_FILES.find((name) => existsSync(name));
  const settings = { ...(file === undefined ? {} : parseData(readTextFile(file), file, config)?.rules) };
  for (const option of args.rule ?? []) {
    const [id = "", value] = option.toLowerCase().split("=");
    if (!IDS.includes(id)) throw new ConformError(`--rule: unknown rule "${id}". Known: ${IDS.join(", ")}`);
    settings[id] = level.safeParse(value).data;
    if (!settings[id])
      throw new ConformError(`--rule takes ${id}=off, ${id}=warning, ${id}=error or ${id}=on`);
  }
  return new Map(Object.entries(settings).flatMap(([id, value]) => (value ? [[id, value]] : [])));
}
