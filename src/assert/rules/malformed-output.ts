import { changeClient, changeTemplate, defineFault } from "../../core/fault.js";
import type { Attempt } from "../../core/observation.js";
import { quote } from "../../core/quote.js";
import type { Malformation } from "../../core/reading.js";
import { isNearEnd } from "../output-cut.js";
import type { Rule, Verdict } from "../rule-context.js";
import type { TaughtKey } from "../taught-keys.js";
import { CHECK_MODEL, RAISE_LIMIT } from "./advice.js";
import { error } from "./verdict.js";

const CONTEXT = 40;

const departs = defineFault(
  "departs-from-format",
  ({ format, offset, problem }: { format: string; offset: number; problem: string; intentClear: boolean }) =>
    `The output departs from ${format} at character ${offset}: ${problem}.`,
  ["intentClear"],
);

const keyTaught = defineFault(
  "key-taught",
  ({ key }: { key: string }) =>
    `The prompt teaches a call with the key "${key}". The model wrote it so, and the server gave no call.`,
);

const TEACH_USUAL_KEYS = {
  template: changeTemplate(
    "teach-usual-keys",
    'Change the example in the template to the keys that the server reads, which are usually "name" and "arguments".',
  ),
  client: changeClient(
    "teach-usual-keys",
    "Take the example out of the messages. The template teaches calls itself.",
  ),
};

function checkTaughtKey({ key, offset, by }: TaughtKey, { raw = "", reply }: Attempt): Verdict[] {
  if (reply?.calls.length) return [];
  return [error(keyTaught({ key }), [by, TEACH_USUAL_KEYS[by]], quote("raw", raw, offset))];
}

export const malformedOutput: Rule = {
  id: "malformed-output",
  description:
    "The model's output departs from its format. It is a warning if the meaning is still clear, or if a limit cut its thinking.",
  blames: "model, or template or client if the prompt teaches that output",
  restsOnReading: true,
  check({ attempt, reading, format, cut, taughtKey }) {
    if (taughtKey) return checkTaughtKey(taughtKey, attempt);
    const raw = attempt.raw ?? "";
    const isMissingEnd = (malformation: Malformation): boolean =>
      attempt.rawUnfinished ? isNearEnd(malformation, raw) : malformation === cut?.malformation;
    const own = reading?.malformations.filter((malformation) => !isMissingEnd(malformation)) ?? [];
    const first = own.find(({ intentClear }) => !intentClear) ?? own[0];
    if (!first || !format) return [];
    const cutOff = reading?.reply.finishReason === "length";
    const shown = first.offset < raw.length ? first.offset : Math.max(0, raw.length - CONTEXT);
    return [
      {
        severity: first.intentClear || cutOff ? "warning" : "error",
        layer: "model",
        fault: departs({
          format: format.id,
          offset: first.offset,
          problem: first.message,
          intentClear: first.intentClear,
        }),
        evidence: { offset: first.offset, quotes: [quote("raw", raw, shown)] },
        advice: [cutOff ? RAISE_LIMIT : CHECK_MODEL],
      },
    ];
  },
};
