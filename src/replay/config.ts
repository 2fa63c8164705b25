// The options that switch rules, and the config file's part in that.

import type { Levels } from "../assert/findings.js";
import { RULES } from "../assert/rules/index.js";
import { file, type Given, list, text } from "../core/option-kinds.js";
import { loadConfig, ruleLevel } from "../recorder/config.js";
import { ConformError } from "../util/errors.js";

export const RULE_OPTIONS = {
  rule: list(
    text("ID=off, ID=warning or ID=error switches a rule off, down or up. ID=on undoes the config file"),
  ),
  config: file("A file with rules to switch. Default: conform.config.yaml if it is there"),
};

export type RuleOptions = Given<typeof RULE_OPTIONS>;

const IDS = RULES.map(({ id }) => id);

/** `place` says where the user wrote the id. */
export function checkRuleId(id: string, place: string): void {
  if (!IDS.includes(id)) throw new ConformError(`${place}: unknown rule "${id}". Known: ${IDS.join(", ")}`);
}

export function loadLevels(args: RuleOptions): Levels {
  const settings = { ...loadConfig(args.config).rules };
  for (const option of args.rule ?? []) {
    const [id = "", value] = option.toLowerCase().split("=");
    checkRuleId(id, "--rule");
    settings[id] = ruleLevel.safeParse(value).data;
    if (!settings[id])
      throw new ConformError(`--rule takes ${id}=off, ${id}=warning, ${id}=error or ${id}=on`);
  }
  return new Map(Object.entries(settings).flatMap(([id, value]) => (value ? [[id, value]] : [])));
}
