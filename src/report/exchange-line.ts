import chalk from "chalk";
import { propertiesOf } from "../assert/rules/index.js";
import type { Change } from "../core/adapters.js";
import type { Exchange, Repair } from "../core/exchange.js";
import type { AssistantMessage } from "../core/reply.js";
import { type Finding, fingerprintOf, type Result } from "../core/result.js";
import type { Usage } from "../core/usage.js";
import { clip } from "../util/text.js";
import { foldWithCausesFirst } from "./folding.js";
import { changeLine, findingHeadline, inStatusColour, printable } from "./terminal-text.js";

const MAX_CALLS_SHOWN = 4;
/** Fingerprints are few, but a tool's name can be part of one. */
const MAX_REMEMBERED_WARNINGS = 1000;

function gist(reply: AssistantMessage | null): string {
  const calls = reply?.tool_calls?.map(({ function: call }) => `${call.name}(${clip(call.arguments, 60)})`);
  if (calls && calls.length > MAX_CALLS_SHOWN) return `${calls[0]} and ${calls.length - 1} more calls`;
  if (calls) return calls.join(" ");
  if (reply?.content?.trim()) return JSON.stringify(clip(reply.content.trim(), 60));
  return reply?.reasoning_content ? "only reasoning" : "no reply";
}

function describeUsage({ prompt_tokens, context_size, cached_tokens }: Usage): string[] {
  if (prompt_tokens === undefined) return [];
  const size = `${prompt_tokens}${context_size === undefined ? "" : `/${context_size}`} tokens`;
  return cached_tokens === undefined ? [size] : [size, `${cached_tokens} cached`];
}

/** Lets each standing warning through once, since its repeats would bury what is new. */
export class WarningFilter {
  readonly #shown = new Set<string>();

  /** An agent's requests are adapted in the same way in every turn. */
  isNew({ adapter, message }: Change): boolean {
    const key = `${adapter} ${message}`;
    if (this.#shown.has(key)) return false;
    if (this.#shown.size < MAX_REMEMBERED_WARNINGS) this.#shown.add(key);
    return true;
  }

  admits(finding: Finding): boolean {
    if (finding.severity === "error") return true;
    const key = fingerprintOf(finding);
    if (finding.caused_by || this.#shown.has(key)) return false;
    if (propertiesOf(finding.rule).findsHabit && this.#shown.size < MAX_REMEMBERED_WARNINGS)
      this.#shown.add(key);
    return true;
  }
}

function changeLines(changes: Change[], fresh: Change[]): string[] {
  const repeated = new Set(changes.filter((change) => !fresh.includes(change)).map(({ adapter }) => adapter));
  const again =
    repeated.size > 0 ? [chalk.dim(`changed as before: ${printable([...repeated].join(", "))}`)] : [];
  return [...fresh.map(changeLine), ...again];
}

function repairLine({ fault = "call-left", calls }: Repair): string {
  const got = calls.map(({ name }) => name).join(", ") || "the answer";
  return chalk.green(`repaired: the client got ${printable(got)} (${fault})`);
}

/**
 * What the recorder prints for an exchange: one line, and one more for each change and each finding.
 * With `onlyNews`, that is nothing unless it has a finding, a repair, or a change that was not yet told.
 */
export function exchangeLines(
  { number, response, ending, repair, changes = [], replyChanges = [] }: Exchange,
  result: Result,
  warnings: WarningFilter,
  onlyNews = false,
): string {
  const { status, reply, raw, attempts, usage = {} } = result;
  const seconds = ((response?.chunks.at(-1)?.[0] ?? 0) / 1000).toFixed(1);
  const facts = [
    response?.status,
    attempts[0]?.mode,
    response && `${seconds}s`,
    ...describeUsage(usage),
    status !== "pass" && ending !== "complete" && ending,
    raw === null && "no raw output",
  ];
  const word = { pass: "ok", fail: "FAIL" }[status as string] ?? "--";
  const line = `#${number} ${inStatusColour(status, word.padEnd(4))} ${printable(gist(reply))}  ${chalk.dim(facts.filter(Boolean).join(", "))}`;
  const findings = foldWithCausesFirst(result)
    .map(({ finding }) => finding)
    .filter((finding) => warnings.admits(finding));
  const allChanges = [...changes, ...replyChanges];
  const fresh = allChanges.filter((change) => warnings.isNew(change));
  if (onlyNews && !repair && findings.length + fresh.length === 0) return "";
  return [
    line,
    ...changeLines(allChanges, fresh),
    ...findings.map(findingHeadline),
    ...(repair ? [repairLine(repair)] : []),
  ].join("\n     ");
}
