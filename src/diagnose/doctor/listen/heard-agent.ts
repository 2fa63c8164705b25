// Who an agent is, going by its first requests, and which of those stand for it.

import { DIALECTS, requestIn } from "../../../apis/dialects.js";
import { PROFILES, withLaterTurns } from "../../../cases/profiles/cases.js";
import type { Call, Profile } from "../../../cases/profiles/profile.js";
import { newKindFilter } from "../../../cases/profiles/recorded.js";
import { CASE_VERSION } from "../../../cases/schema.js";
import { type Client, recogniseClient } from "../../../core/clients.js";
import { declaredTools, type Tool } from "../../../core/request.js";
import { asObject } from "../../../util/json.js";
import { plural } from "../../../util/text.js";
import type { Agent } from "../agent-questions.js";
import type { TestRequest } from "../question.js";
import type { HeardRequest } from "./stand-in.js";

/** Its first request has tools. */
export interface HeardAgent extends Agent {
  /** What the verdict rests on. */
  note: string;
}

/** These name the library that an agent is built on. */
const LIBRARIES =
  /^(?:(?:async)?(?:openai|anthropic)|ai|ai-sdk.*|ollama(?:-\w+)?|litellm|langchain.*|node(?:-fetch)?|undici|bun|deno|axios|curl|python.*|go-http-client|okhttp|java.*|reqwest|mozilla)$/i;

/** These send only their library's user-agent, and their tools for reading and editing are unlike any other's. */
const KNOWN_BY_TOOLS: Client[] = ["hermes", "cline"];

/** Whether the profile's calls are calls to these tools. */
function hasToolsOf({ read, edit }: Profile, tools: Tool[]): boolean {
  const takes = (tool: Tool, { name, arguments: values }: Call): boolean =>
    tool.name === name && Object.keys(values).every((key) => key in asObject(tool.parameters.properties));
  return [read(""), edit("", "", "")].every((call) => tools.some((tool) => takes(tool, call)));
}

function readOwnName(headers: Record<string, string>): string | undefined {
  const product = /^[a-z][\w.-]{0,39}(?=[\s/]|$)/i.exec(headers["user-agent"] ?? "")?.[0];
  const title = /^[a-z][\w .-]{0,39}$/i.exec(headers["x-title"] ?? "")?.[0];
  return title ?? (product && !LIBRARIES.test(product) ? product : undefined);
}

/** `withTools` is not empty. */
export function describeAgent(withTools: HeardRequest[], others: HeardRequest[]): HeardAgent {
  const [{ api, headers, request }] = withTools as [HeardRequest];
  const tools = declaredTools(DIALECTS[api].meaning(request));
  const ownName = readOwnName(headers);
  const client =
    recogniseClient(headers["user-agent"]) ??
    (ownName ? undefined : KNOWN_BY_TOOLS.find((known) => hasToolsOf(PROFILES[known], tools)));
  const profile = client && PROFILES[client];
  const subject = client ?? ownName ?? "your agent";
  const title = profile?.title ?? ownName ?? "Your agent";
  const fits = profile?.api === api && hasToolsOf(profile, tools);

  const kinds = [...withTools, ...others]
    .map((heard) => requestIn(heard.api, heard.request))
    .filter(newKindFilter());
  const heard = kinds.map((kind, at) => ({
    name: at === 0 ? "first-request" : `request-${at + 1}`,
    api: kind.api,
    request: kind.native ?? kind.request,
  }));
  const later = fits ? withLaterTurns(profile, request).map((turn) => ({ ...turn, api })) : [];
  const idPrefix = subject.toLowerCase().replaceAll(" ", "-");
  const requests = [...heard.slice(0, 1), ...later, ...heard.slice(1)].map(
    ({ name, ...sent }): TestRequest => ({
      data: { version: CASE_VERSION, id: `${idPrefix}/${name}`, client, ...sent },
      isPrivate: true,
    }),
  );
  const basis = `${title} was checked with ${plural(heard.length, "request")} that it sent`;
  const note = fits
    ? `${basis}, and with later turns from its profile.`
    : `${basis}. How it sends back calls and results was not seen: to check that, record a task and give the recording to --client.`;
  return { subject, title, profiled: fits ? client : undefined, requests, note };
}
