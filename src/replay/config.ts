// The options that switch rules, and the config file's part in that.
import type { Levels } from "../assert/findings.js";
import { RULES } from "../assert/rules/index.js";
import { loadConfig, ruleLevel } from "../recorder/config.js";
import { ConformError } from "../util/errors.js";

export interface RuleOptions {
  /** Each is `ID=off`, `ID=warning`, `ID=error` or `ID=on`, and wins over the config file. */
  rule?: readonly string[];
  /** Default: `conform.config.yaml`, if it is in the working folder. */
  config?: string;
}

const IDS = RULES.map(({ id }) => id);

export function loadLevels(args: RuleOptions): Levels {
  const settings = { ...loadConfig(args.config).rules };
  for (const option of args.rule ?? []) {
    const [id = "", value] = option.toLowerCase().split("=");
    if (!IDS.includes(id)) throw new ConformError(`--rule: unknown rule "${id}". Known: ${IDS.join(", ")}`);
    settings[id] = ruleLevel.safeParse(value).data;
    if (!settings[id])
      throw new ConformError(`--rule takes ${id}=off, ${id}=warning, ${id}=error or ${id}=on`);
  }
  return new Map(Object.entries(settings).flatMap(([id, value]) => (value ? [[id, value]] : [])));
}
