// Who an agent is, going by its first requests, and which of those stand for it.
import { DIALECTS, requestIn } from "../../../apis/dialects.js";
import { PROFILES, withLaterTurns } from "../../../cases/profiles/cases.js";
import { newKindFilter } from "../../../cases/profiles/recorded.js";
import { CASE_VERSION } from "../../../cases/schema.js";
import { CLIENTS, type Client, recogniseClient } from "../../../core/clients.js";
import { type Api, declaredTools } from "../../../core/request.js";
import type { JsonObject } from "../../../util/json.js";
import { plural } from "../../../util/text.js";
import type { TestRequest } from "../question.js";
import type { HeardRequest } from "./stand-in.js";

export interface HeardAgent {
  subject: string;
  title: string;
  /** The profile that knows this agent's later turns and calls, if it was heard with that profile's API and tools. */
  profiled?: Client;
  /** The first has tools. */
  requests: TestRequest[];
  /** What the verdict rests on. */
  note: string;
}

/** These name the library that an agent is built on. */
const LIBRARIES =
  /^(?:(?:async)?(?:openai|anthropic)|ai|ai-sdk.*|ollama(?:-\w+)?|litellm|langchain.*|node(?:-fetch)?|undici|bun|deno|axios|curl|python.*|go-http-client|okhttp|java.*|reqwest|mozilla)$/i;

const listToolNames = (api: Api, request: JsonObject): string[] =>
  declaredTools(DIALECTS[api].meaning(request)).map(({ name }) => name);

/** For an agent that sends only its library's user-agent. A few common names, such as `read`, prove nothing. */
function recogniseByTools(names: string[]): Client | undefined {
  return CLIENTS.find((client) => {
    const { api, fields } = PROFILES[client];
    const known = listToolNames(api, fields);
    const shared = known.filter((name) => names.includes(name)).length;
    return shared >= 8 && shared >= 0.7 * Math.max(known.length, names.length);
  });
}

function readOwnName(headers: Record<string, string>): string | undefined {
  const product = /^[a-z][\w.-]{0,39}(?=[\s/]|$)/i.exec(headers["user-agent"] ?? "")?.[0];
  const title = /^[a-z][\w .-]{0,39}$/i.exec(headers["x-title"] ?? "")?.[0];
  return title ?? (product && !LIBRARIES.test(product) ? product : undefined);
}

/** `withTools` is not empty. */
export function describeAgent(withTools: HeardRequest[], others: HeardRequest[]): HeardAgent {
  const [{ api, headers, request }] = withTools as [HeardRequest];
  const tools = listToolNames(api, request);
  const ownName = readOwnName(headers);
  const client = recogniseClient(headers["user-agent"]) ?? (ownName ? undefined : recogniseByTools(tools));
  const profile = client && PROFILES[client];
  const subject = client ?? ownName ?? "your agent";
  const title = profile?.title ?? ownName ?? "Your agent";
  const fits =
    profile?.api === api &&
    [profile.read(""), profile.edit("", "", "")].every(({ name }) => tools.includes(name));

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
