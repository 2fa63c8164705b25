// A user's recording as a profile: one request of each kind that the agent sent, without the model's output.
import { conversationLack } from "../../core/request.js";
import type { Subject } from "../../core/subject.js";
import { asArray, asObject, asString, type Json, stringifyJson } from "../../util/json.js";

type Sent = Pick<Subject, "api" | "request" | "native">;

/** A turn without its words: its role, its fields, the types of its parts, and whether it has several calls. */
function outlineTurn(turn: Json): string {
  const { role, content, tool_calls, ...rest } = asObject(turn);
  const parts = Array.isArray(content) ? content.map((part) => asString(asObject(part).type)) : [];
  const calls = Math.min(asArray(tool_calls).length, 2);
  return stringifyJson([role, [...new Set(parts)], calls, Object.keys(rest).sort()]);
}

/** What a template or a server may trip over: the tools, the settings, and which kind of turn follows which. */
function listFeatures({ api, request, native = request }: Sent): string[] {
  const turns = ["start", ...asArray(request.messages).map(outlineTurn), "end"];
  const { tool_choice, response_format, reasoning_effort, chat_template_kwargs } = request;
  return [
    stringifyJson([api, Object.keys(native).sort(), native.tools]),
    stringifyJson([
      tool_choice,
      response_format,
      reasoning_effort,
      chat_template_kwargs,
      native.output_config,
    ]),
    ...turns.slice(1).map((turn, index) => `${turns[index]} ${turn}`),
  ];
}

/** Leaves out all that belongs to the recorded model and server. */
function asRequestOnly({ id, title, file, api, request, native, client }: Subject): Subject {
  const sent = { id, title, file, api, request, native, client };
  return { ...sent, tags: ["profile"], serverArgs: [], cutOff: false, live: true, expectedFindings: [] };
}

/** A filter that passes each request with a feature which no earlier one had. */
export function newKindFilter(): (sent: Sent) => boolean {
  const seen = new Set<string>();
  return (sent) => {
    const known = seen.size;
    for (const feature of listFeatures(sent)) seen.add(feature);
    return seen.size > known;
  };
}

export async function pickProfileRequests(exchanges: AsyncIterable<Subject>): Promise<Subject[]> {
  const isNewKind = newKindFilter();
  const picked: Subject[] = [];
  for await (const subject of exchanges) {
    const { api, request, native = request, live } = subject;
    if (live && !conversationLack(api, native) && isNewKind(subject)) picked.push(asRequestOnly(subject));
  }
  return picked;
}
