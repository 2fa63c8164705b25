import { expect, it } from "vitest";
import { fold, foldWithCausesFirst } from "../../src/report/folding.ts";

const result = {
  case: "a",
  findings: [
    { rule: "prompt-mismatch", severity: "warning" },
    { rule: "arguments-schema", severity: "warning", may_cause: ["expectation"] },
    { rule: "expectation", severity: "error" },
  ],
};
const rulesOf = (folded) => folded.map(({ finding }) => finding.rule);

it("heads a failed result with its error, but lists a possible cause before it", () => {
  expect(rulesOf(fold(result))).toEqual(["expectation", "prompt-mismatch", "arguments-schema"]);
  expect(rulesOf(foldWithCausesFirst(result))).toEqual([
    "arguments-schema",
    "expectation",
    "prompt-mismatch",
  ]);
});
