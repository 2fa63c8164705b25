import { existsSync } from "node:fs";
import { Judge } from "../assert/judge.js";
import { RULES } from "../assert/rules/index.js";
import { builtinFormats } from "../formats/builtin.js";
import { ConformError } from "../model/errors.js";
import { LEVELS, type Level } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { subjectOfExchange } from "../recorder/subject.js";
import { replay } from "../replay/runner.js";
import { findInputs, readExchanges } from "../replay/inputs.js";
import { recordedTarget } from "../replay/targets/recorded.js";
import { Tally } from "../report/tally.js";
import { terminalReporter } from "../report/terminal.js";
import { printable } from "../report/terminal-text.js";
import type { Traffic } from "./traffic.js";

export interface ConformOptions {
  /** Switches rules off, down or up, by their ids. */
  rules?: Record<string, Level>;
}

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
  { rules = {} }: ConformOptions = {},
): Promise<{ pass: boolean; message(): string }> {
  const { path, warnings } = await sourceOf(received);
  const unknown = Object.keys(rules).find((id) => !RULES.some((rule) => rule.id === id));
  if (unknown !== undefined) throw new ConformError(`toConform: unknown rule "${unknown}"`);
  const odd = Object.values(rules).find((level) => !LEVELS.includes(level));
  if (odd !== undefined)
    throw new ConformError(`toConform: a rule can be "off", "warning" or "error", not "${odd}"`);
  async function* subjects(): AsyncGenerator<Subject> {
    for await (const [exchange, file] of readExchanges(findInputs([path]).recordings, (text) =>
      warnings.push(text),
    ))
      yield subjectOfExchange(exchange, file, builtinFormats);
  }

  const lines: string[] = [];
  const [tally, terminal] = [new Tally(), terminalReporter((line) => lines.push(line))];
  const judge = new Judge(builtinFormats, new Map(Object.entries(rules)));
  for await (const result of replay(subjects(), [recordedTarget()], judge)) {
    tally.add(result);
    terminal.add(result);
  }
  const verdict = tally.verdict();
  terminal.finish(verdict);
  const report = [...lines, ...warnings.map(printable)].join("\n");
  if (verdict === "checked-nothing")
    throw new ConformError(`${path} has no finished exchange to judge\n${report}`);
  if (verdict === "could-not-run") throw new ConformError(`${path} shows a fault of the set-up\n${report}`);
  const pass = verdict === "conforms";
  return {
    pass,
    message: () =>
      `The traffic in ${printable(path)} ${pass ? "conforms" : "does not conform"}.\n\n${report}`,
  };
}
