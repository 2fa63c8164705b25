import { propertiesOf } from "../assert/rules/index.js";
import type { Finding } from "../core/result.js";

/** Warnings that an agent's user would not notice stay in the JSON. */
export const noticeableWarnings = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ rule }) => propertiesOf(rule).warningIsWorthCuring);
