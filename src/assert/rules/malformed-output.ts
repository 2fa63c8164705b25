import { defineFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Malformation } from "../../core/reading.js";
import { isNearEnd } from "../output-cut.js";
import type { Rule } from "../rule-context.js";
import { CHECK_MODEL, RAISE_LIMIT } from "./advice.js";

const CONTEXT = 40;

const departs = defineFault(
  "departs-from-format",
  ({ format, offset, problem }: { format: string; offset: number; problem: string; intentClear: boolean }) =>
    `The output departs from ${format} at character ${offset}: ${problem}.`,
  ["intentClear"],
);

export const malformedOutput: Rule = {
  id: "malformed-output",
  description:
    "The model's output departs from its format. It is a warning if the meaning is still clear, or if a limit cut its thinking.",
  blames: "model",
  restsOnReading: true,
  check({ attempt, reading, format, cut }) {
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
