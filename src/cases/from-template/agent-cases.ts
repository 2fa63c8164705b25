// What a template writes for an agent: calls to the agent's own tools, and the scenarios that it would meet.
// `run --client` and `doctor` both check these.
import { DIALECTS } from "../../apis/dialects.js";
import type { Client } from "../../core/clients.js";
import { declaredTools, readTool } from "../../core/request.js";
import { asArray, asObject, type JsonObject, stringifyJson } from "../../util/json.js";
import { PROFILES } from "../profiles/cases.js";
import type { Call } from "../profiles/profile.js";
import type { Case } from "../schema.js";
import { withDescribedParameters } from "./scenario-cases.js";
import { type CaseWriters, writeTemplateCase } from "./template-case.js";

const ASK = "Go on with the task.";
const THOUGHT = "The file will tell.";

/** These are seldom written, whatever the agent. */
const RARE = ["large-integer", "markers-in-string", "draft-in-reasoning", "cut-off-call"];

type NamedCase = Case & { id: string };

export const asChat = ({ api = "chat", request }: Case): JsonObject => DIALECTS[api].meaning(request);

/** Whether an agent that sends this request, in the chat API's form, would lead its model into the scenario. */
export function wouldMeet(
  { id, tags = [] }: { id: string; tags?: string[] },
  request: JsonObject,
  thinks: boolean,
): boolean {
  const tools = declaredTools(request);
  const schemas = stringifyJson(tools.map(({ parameters }) => parameters.properties));
  const needs: Record<string, boolean> = {
    "template/dotted-name": tools.some(({ name }) => name.includes(".")),
    "template/hyphenated-name": tools.some(({ name }) => name.includes("-")),
    "no-arguments": tools.some(({ parameters }) => asArray(parameters.required).length === 0),
    nested: /"type":"(?:object|array)"/.test(schemas),
    ref: schemas.includes('"$ref"'),
    union: /"(?:anyOf|oneOf)":|"type":\[/.test(schemas),
    parallel: request.parallel_tool_calls === true,
    reasoning: thinks,
    "thinking-off": !thinks,
  };
  return !RARE.some((name) => id === `template/${name}`) && [id, ...tags].every((key) => needs[key] ?? true);
}

/** The request, answered by the template's own way of writing this call. */
async function withCall(
  sent: Case,
  id: string,
  call: Call,
  writers: CaseWriters,
  thinks: boolean,
): Promise<NamedCase[]> {
  const tools = asArray(asChat(sent).tools)
    .filter((tool) => readTool(tool).name === call.name)
    .map((tool) => withDescribedParameters(asObject(tool)));
  const scenario = { title: `A call to ${call.name}`, tags: [], ask: ASK, calls: [call] };
  const write = (reasoning?: string) => writeTemplateCase(id, { ...scenario, reasoning }, tools, writers);
  const reasoned = thinks ? await write(THOUGHT) : undefined;
  const written = reasoned && "data" in reasoned ? reasoned : await write();
  if (!("data" in written) || written.data.output === undefined) return [];
  const { client, api, request } = sent;
  return [{ ...written.data, id, client, api, request }];
}

/** The two calls that every coding agent makes, after its first two requests. An edit's text begins with its indentation. */
export async function writeAgentCalls(
  client: Client,
  requests: readonly Case[],
  writers: CaseWriters,
  thinks: boolean,
): Promise<NamedCase[]> {
  const [first, inLoop] = requests as [Case, Case];
  const { read, edit } = PROFILES[client];
  const change = edit("/project/total.py", '    return "none"', '    return f"{n}"');
  return [
    ...(await withCall(first, `${client}/read-call`, read("/project/start.txt"), writers, thinks)),
    ...(await withCall(inLoop, `${client}/edit-call`, change, writers, thinks)),
  ];
}
