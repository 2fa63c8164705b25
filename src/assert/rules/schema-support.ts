import { stringifyJson } from "../../model/json.js";
import { quote } from "../../model/quote.js";
import type { Tool } from "../../model/request.js";
import { clip } from "../../model/text.js";
import { schemaProblem } from "../schemas.js";
import type { Rule } from "../trial.js";
import { fault } from "./verdict.js";

/** Keywords that are known to break llama.cpp's grammars. */
const SUSPECTS = /"(?:max|min)(?:Length|Items)":(?:[2-9]\d{3}|\d{5,})|"pattern":"(?:[^"\\]|\\.)*"/g;

function suspects(tools: Tool[]): string[] {
  return tools.flatMap(({ name, parameters }) =>
    [...stringifyJson(parameters).matchAll(SUSPECTS)].map(([keyword]) => `${clip(keyword, 60)} in ${name}`),
  );
}

export const schemaUnsupported: Rule = {
  id: "schema-unsupported",
  check({ attempt: { failure, grammarError }, error, tools, subject: { request } }) {
    const refusal = error?.kind === "schema-grammar" ? failure?.message : undefined;
    const said = refusal ?? grammarError;
    // With an invalid schema, or a grammar of the client's own, the fault is not the server's.
    if (
      said === undefined ||
      request.grammar ||
      tools.length === 0 ||
      tools.some(({ parameters }) => schemaProblem(parameters))
    )
      return [];
    const message = refusal
      ? "The server cannot make a grammar of these valid schemas."
      : "The server could not parse its own grammar for these schemas, and ran the model unconstrained.";
    const likely = suspects(tools).slice(0, 3);
    const next =
      likely.length > 0
        ? `Try without ${likely.join(", ")}.`
        : "Halve the tools until it goes away. The limit can be on their sum.";
    return [fault("server", message, next, quote(refusal ? "error" : "log", said))];
  },
};
