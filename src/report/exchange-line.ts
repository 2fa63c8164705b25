import chalk from "chalk";
import type { Exchange } from "../core/exchange.js";
import type { AssistantMessage } from "../core/reply.js";
import type { Result } from "../core/result.js";
import { clip } from "../util/text.js";
import { fold } from "./folding.js";
import { findingHeadline, inStatusColour, printable } from "./terminal-text.js";

function gist(reply: AssistantMessage | null): string {
  const calls = reply?.tool_calls?.map(({ function: call }) => `${call.name}(${clip(call.arguments, 60)})`);
  if (calls) return calls.join(" ");
  if (reply?.content?.trim()) return JSON.stringify(clip(reply.content.trim(), 60));
  return reply?.reasoning_content ? "only reasoning" : "no reply";
}

/** What the recorder prints for an exchange: one line, and one more for each finding. */
export function exchangeLines({ number, response, ending, repair }: Exchange, result: Result): string {
  const { status, reply, raw, attempts } = result;
  const seconds = ((response?.chunks.at(-1)?.[0] ?? 0) / 1000).toFixed(1);
  const facts = [
    response?.status,
    attempts[0]?.mode,
    response && `${seconds}s`,
    status !== "pass" && ending !== "complete" && ending,
    raw === null && "no raw output",
  ];
  const word = { pass: "ok", fail: "FAIL" }[status as string] ?? "--";
  const line = `#${number} ${inStatusColour(status, word.padEnd(4))} ${printable(gist(reply))}  ${chalk.dim(facts.filter(Boolean).join(", "))}`;
  // A warning that only repeats an earlier turn's would bury the new ones.
  const findings = fold(result)
    .map(({ finding }) => finding)
    .filter(({ severity, caused_by }) => severity === "error" || !caused_by);
  const repaired = repair
    ? [chalk.green(`repaired: the client got ${printable(repair.calls.map(({ name }) => name).join(", "))}`)]
    : [];
  return [line, ...findings.map(findingHeadline), ...repaired].join("\n     ");
}
