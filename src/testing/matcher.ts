import { existsSync } from "node:fs";
import { checkOptions } from "../core/check-options.js";
import { type Given, libraryOnly } from "../core/option-kinds.js";
import { LEVELS, type Level } from "../core/result.js";
import type { Traffic } from "../recorder/record.js";
import { checkRuleId, RULE_OPTIONS } from "../replay/config.js";
import { run } from "../replay/run.js";
import { printable } from "../report/terminal-text.js";
import { findInputs } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { isObject } from "../util/json.js";

const MATCHER_OPTIONS = {
  rules: libraryOnly({
    describe: "Switches rules off, down or up, by their ids. These win over the config file",
    takes: "an object with a level for each rule",
    fits: (value): value is Record<string, Level> => isObject(value),
  }),
  config: libraryOnly(RULE_OPTIONS.config),
};

export type ConformOptions = Given<typeof MATCHER_OPTIONS>;

export interface ConformMatchers {
  toConform(options?: ConformOptions): Promise<void>;
}

async function sourceOf(received: Traffic | string): Promise<{ path: string; warnings: string[] }> {
  if (typeof received === "string") return { path: received, warnings: [] };
  if (typeof received?.stop !== "function")
    throw new ConformError("toConform takes what record() gives, or the path of a recording");
  await received.stop();
  if (!existsSync(received.file))
    throw new ConformError(`no exchange was recorded. Does the client use ${received.baseURL}?`);
  return { path: received.file, warnings: [...received.warnings] };
}

/** For `expect.extend`. It throws where there is nothing to judge, so that `.not` cannot pass on that either. */
export async function toConform(
  received: Traffic | string,
  options?: ConformOptions,
): Promise<{ pass: boolean; message(): string }> {
  const { path, warnings } = await sourceOf(received);
  const { rules = {}, config } = checkOptions(MATCHER_OPTIONS, options);
  for (const id of Object.keys(rules)) checkRuleId(id, "toConform");
  const odd = Object.values(rules).find((level) => !LEVELS.includes(level));
  if (odd !== undefined)
    throw new ConformError(`toConform: a rule can be "off", "warning" or "error", not "${odd}"`);
  // A folder may also hold cases, which say nothing about the traffic.
  const { recordings } = findInputs([path]);
  if (recordings.length === 0) throw new ConformError(`${path} has no finished exchange to judge`);

  const lines: string[] = [];
  const { verdict } = await run({
    paths: recordings,
    rule: Object.entries(rules).map(([id, level]) => `${id}=${level}`),
    config,
    keepResults: false,
    print: (line) => lines.push(line),
    warn: (message) => warnings.push(message),
  });
  const report = [...lines, ...warnings.map(printable)].join("\n");
  if (verdict === "checked-nothing")
    throw new ConformError(`${path} has no finished exchange to judge\n${report}`);
  if (verdict === "could-not-run")
    throw new ConformError(`${path} is damaged, or shows a fault of the set-up\n${report}`);
  const pass = verdict === "conforms";
  return {
    pass,
    message: () =>
      `The traffic in ${printable(path)} ${pass ? "conforms" : "does not conform"}.\n\n${report}`,
  };
}
