import { defineFault } from "../../core/fault.js";
import { nestsTooDeep } from "../../core/nesting.js";
import { isObject, type JsonObject, tryParseJson } from "../../util/json.js";
import { clip } from "../../util/text.js";
import { readAnswerFormat } from "../answer-format.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { listUnchecked, schemaProblem } from "../schemas.js";
import { finishedReply, warning } from "./verdict.js";

const MAX_PARTS = 5;

const partsLeftOut = defineFault("parts-left-out", ({ tool, parts }: { tool?: string; parts: string[] }) => {
  const checked = tool === undefined ? "The answer was" : `The arguments of ${tool} were`;
  return `${checked} not checked against ${parts.join(", or ")}.`;
});

/** The schemas that the client gave for the tools of this name. */
export function listSchemasOf({ subject, tools }: RuleContext, tool: string): JsonObject[] {
  const { unrelaxedTools = tools } = subject;
  return unrelaxedTools.filter(({ name }) => name === tool).map(({ parameters }) => parameters);
}

function noteUnchecked(schema: JsonObject, text: string, tool?: string): Verdict[] {
  const parts = listUnchecked(schema, text)
    .slice(0, MAX_PARTS)
    .map((part) => clip(part, 100));
  return parts.length > 0
    ? [{ ...warning(partsLeftOut({ tool, parts }), ["unknown", []]), recurs: true }]
    : [];
}

function checkCall(context: RuleContext, tool: string, text: string): Verdict[] {
  if (!isObject(tryParseJson(text))) return [];
  // `invalid-tool-schema` says what is wrong with the others.
  const valid = listSchemasOf(context, tool).filter((schema) => !schemaProblem(schema));
  return valid.flatMap((schema) => noteUnchecked(schema, text, tool));
}

function checkAnswer({ subject }: RuleContext, answer: string): Verdict[] {
  const schema = readAnswerFormat(subject.request)?.schema;
  if (!schema || nestsTooDeep(answer) || tryParseJson(answer) === undefined) return [];
  return noteUnchecked(schema, answer);
}

export const schemaUnchecked: Rule = {
  id: "schema-unchecked",
  description:
    "A warning that names the parts of a schema against which a call or an answer could not be checked, such as a remote reference or a pattern that takes over 250 ms.",
  blames: "nobody",
  findsHabit: true,
  check(context) {
    const reply = finishedReply(context);
    if (!reply) return [];
    if (reply.calls.length === 0) return checkAnswer(context, reply.content);
    return reply.calls.flatMap((call) => checkCall(context, call.name, call.arguments));
  },
};
