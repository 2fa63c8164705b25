import { quote } from "../../model/quote.js";
import type { Malformation } from "../../model/reading.js";
import { isNearEnd } from "../output-cut.js";
import type { Rule } from "../trial.js";
import { CHECK_MODEL, RAISE_LIMIT } from "./advice.js";

const CONTEXT = 40;

export const malformedOutput: Rule = {
  id: "malformed-output",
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
        message: `The output departs from ${format.id} at character ${first.offset}: ${first.message}.`,
        evidence: { offset: first.offset, quotes: [quote("raw", raw, shown)] },
        next: cutOff ? RAISE_LIMIT : CHECK_MODEL,
      },
    ];
  },
};
