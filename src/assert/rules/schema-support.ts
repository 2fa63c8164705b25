import { type Advice, fixedFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import { clip } from "../../util/text.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { schemaProblem } from "../schemas.js";
import { changeClient, investigate } from "./advice.js";
import { error } from "./verdict.js";

const MAX_SUSPECTS = 3;

const NO_GRAMMAR = fixedFault("no-grammar", "The server cannot make a grammar of these valid schemas.");
const UNCONSTRAINED = fixedFault(
  "unconstrained",
  "The server could not parse its own grammar for these schemas, and ran the model unconstrained.",
);

function adviceOnSchemas({ tools, observed: { engine } }: RuleContext): Advice {
  const suspects = tools
    .flatMap(
      (tool) =>
        engine.suspectKeywords?.(tool).map((keyword) => ({ keyword: clip(keyword, 60), tool: tool.name })) ??
        [],
    )
    .slice(0, MAX_SUSPECTS);
  if (suspects.length === 0)
    return investigate("halve-tools", "Halve the tools until it goes away. The limit can be on their sum.");
  const text = `Try without ${suspects.map(({ keyword, tool }) => `${keyword} in ${tool}`).join(", ")}.`;
  return changeClient("drop-keywords", text, {
    keywords: suspects.map(({ keyword }) => keyword),
    tools: suspects.map(({ tool }) => tool),
  });
}

export const schemaUnsupported: Rule = {
  id: "schema-unsupported",
  description:
    "The server cannot make a grammar of a valid schema. It refuses the request, or its log shows that it ran the model without one.",
  blames: "server",
  check(context) {
    const { attempt, tools, subject } = context;
    const refusal = context.error?.kind === "schema-grammar" ? attempt.failure?.message : undefined;
    const said = refusal ?? attempt.grammarError;
    if (said === undefined || tools.length === 0) return [];
    // With an invalid schema, or a grammar of the client's own, the fault is not the server's.
    if (subject.request.grammar || tools.some(({ parameters }) => schemaProblem(parameters))) return [];
    const shown = quote(refusal ? "error" : "log", said);
    return [error(refusal ? NO_GRAMMAR : UNCONSTRAINED, ["server", adviceOnSchemas(context)], shown)];
  },
};
