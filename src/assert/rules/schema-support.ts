import type { Culprit } from "../../core/culprit.js";
import { type Advice, changeClient, fixedFault, investigate } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Rule } from "../rule-context.js";
import { findSchemaSuspects } from "../schema-suspects.js";
import { schemaProblem } from "../schemas.js";
import { changeCulprits, isToolsWithFormat, namingCulprits } from "./culprits.js";
import { tryAdapter } from "./proxy-advice.js";
import { TOOLS_BEFORE_FORMAT } from "./response-format.js";
import { error } from "./verdict.js";

const MAX_SUSPECTS = 3;

const NO_GRAMMAR = fixedFault("no-grammar", "The server cannot make a grammar of these valid schemas.");
const UNCONSTRAINED = fixedFault(
  "unconstrained",
  "The server could not parse its own grammar for these schemas, and ran the model unconstrained.",
);

const HALVE_TOOLS = investigate(
  "halve-tools",
  "Replay it with --llama-server, which halves the request until it finds the cause. The limit can be on the sum of the tools.",
);

function adviceOnSchemas(culprits: Culprit[]): Advice[] {
  if (culprits.length === 0) return [HALVE_TOOLS, tryAdapter("relax-schemas")];
  if (isToolsWithFormat(culprits)) return TOOLS_BEFORE_FORMAT;
  const keywords = culprits.filter(({ keyword }) => keyword !== undefined).slice(0, MAX_SUSPECTS);
  if (keywords.length === 0) return [changeCulprits(culprits)];
  const drop = changeClient(
    "drop-keywords",
    `Try without ${keywords.map(({ label }) => label).join(", ")}.`,
    {
      keywords: keywords.map(({ keyword = "" }) => keyword),
      tools: keywords.map(({ tool = "" }) => tool),
    },
  );
  return [drop, tryAdapter("relax-schemas")];
}

export const schemaUnsupported: Rule = {
  id: "schema-unsupported",
  description:
    "The server cannot make a grammar of a valid schema. It refuses the request, or its log shows that it ran the model without one.",
  blames: "server",
  needsNoOutput: true,
  check(context) {
    const { attempt, tools, subject, observed } = context;
    const refusal = context.error?.kind === "schema-grammar" ? attempt.failure?.message : undefined;
    const said = refusal ?? attempt.grammarError;
    if (said === undefined || tools.length === 0) return [];
    // With an invalid schema, or a grammar of the client's own, the fault is not the server's.
    if (subject.request.grammar || tools.some(({ parameters }) => schemaProblem(parameters))) return [];
    const shown = quote(refusal ? "error" : "log", said);
    const culprits = observed.culprits ?? findSchemaSuspects(context, said);
    const verdict = error(refusal ? NO_GRAMMAR : UNCONSTRAINED, ["server", adviceOnSchemas(culprits)], shown);
    return [namingCulprits(verdict, culprits, observed.culprits ? "halving" : "error")];
  },
};
