// An agent is checked with its own kinds of request, with calls to its own tools, and with the template's cases that it would meet.
import { DIALECTS } from "../../apis/dialects.js";
import { withDescribedParameters } from "../../cases/from-template/scenario-cases.js";
import { type CaseWriters, writeTemplateCase } from "../../cases/from-template/template-case.js";
import { PROFILES, profileCases } from "../../cases/profiles/cases.js";
import type { Call } from "../../cases/profiles/profile.js";
import { CASE_VERSION } from "../../cases/schema.js";
import { CLIENTS, type Client } from "../../core/clients.js";
import { ignore } from "../../core/options.js";
import { readTool } from "../../core/request.js";
import { loadRecordedProfile } from "../../replay/clients.js";
import { ConformError } from "../../util/errors.js";
import { asArray, asObject, type JsonObject } from "../../util/json.js";
import { listenForAgent } from "./listen/listen.js";
import type { DoctorOptions } from "./options.js";
import type { Question, TestRequest } from "./question.js";
import { isLive, type SetUp } from "./set-up.js";
import { type TemplateRequests, thinksByDefault, toRequests, wouldMeet } from "./template-requests.js";
import type { UserSetUp } from "./user-set-up.js";

const ASK = "Go on with the task.";
const THOUGHT = "The file will tell.";

interface Agent {
  subject: string;
  title: string;
  /** The profile that says how it reads and edits. */
  profiled?: Client;
  requests: TestRequest[];
}

/** The agents that are checked when none is named. */
export const listDefaultAgents = ({ servers: [{ abilities }] }: UserSetUp): Client[] =>
  CLIENTS.filter((client) => abilities.apis?.includes(PROFILES[client].api) ?? true);

function refuseUnfit(setUp: SetUp): void {
  const { abilities, engine, howToNameModel } = setUp.server;
  if (abilities.onlyParses)
    throw new ConformError(
      `--${engine.replay?.flag} runs only ${engine.traits.title}'s parsers, which never see an agent's request. Give a recording or a case, or try your live server with --server URL`,
    );
  if (setUp.template === undefined && !isLive(setUp))
    throw new ConformError(`doctor needs your model: ${howToNameModel}`);
}

const asChat = ({ data }: TestRequest): JsonObject => DIALECTS[data.api ?? "chat"].meaning(data.request);

/** The request, answered by the template's own way of writing this call. */
async function withCall(
  request: TestRequest,
  id: string,
  call: Call,
  writers: CaseWriters,
  thinks: boolean,
): Promise<TestRequest[]> {
  const tools = asArray(asChat(request).tools)
    .filter((tool) => readTool(tool).name === call.name)
    .map((tool) => withDescribedParameters(asObject(tool)));
  const write = async (reasoning?: string) =>
    toRequests(
      await writeTemplateCase(
        id,
        { title: `A call to ${call.name}`, tags: [], ask: ASK, reasoning, calls: [call] },
        tools,
        writers,
      ),
    );
  const reasoned = thinks ? await write(THOUGHT) : [];
  const written = reasoned.length > 0 ? reasoned : await write();
  const { client, api } = request.data;
  return written
    .filter(({ data }) => data.output !== undefined)
    .map(({ data }) => ({ ...request, data: { ...data, client, api, request: request.data.request } }));
}

/** The two calls that every coding agent makes. An edit's text begins with its indentation. */
async function listCallRequests(
  client: Client,
  requests: TestRequest[],
  writers: CaseWriters,
  thinks: boolean,
): Promise<TestRequest[]> {
  const [first, inLoop] = requests as [TestRequest, TestRequest];
  const { read, edit } = PROFILES[client];
  const change = edit("/project/total.py", '    return "none"', '    return f"{n}"');
  return [
    ...(await withCall(first, `${client}/read-call`, read("/project/start.txt"), writers, thinks)),
    ...(await withCall(inLoop, `${client}/edit-call`, change, writers, thinks)),
  ];
}

async function loadAgent(name: string, user: UserSetUp, options: DoctorOptions): Promise<Agent> {
  const client = CLIENTS.find((known) => known === name);
  if (client) {
    const requests = profileCases(client).map((data) => ({ data }));
    return { subject: name, title: PROFILES[client].title, profiled: client, requests };
  }
  const recorded = await loadRecordedProfile(name, user.formats, options.warn ?? ignore);
  const requests = recorded.map(
    ({ id, client: sender, api, request, native = request }): TestRequest => ({
      data: { version: CASE_VERSION, id, client: sender, api, request: native },
    }),
  );
  return { subject: name, title: name, requests };
}

function askAbout(agent: Agent, base: SetUp, templateRequests: TemplateRequests): Question {
  const { subject, title, profiled: client, requests } = agent;
  // Most local models cannot see, and their agents work all the same.
  const occasional = requests.filter(({ data }) => data.id === `${client}/image-in-result`);
  const own = requests.filter((test) => !occasional.includes(test));
  async function listRequests(setUp: SetUp) {
    const { writers, requests: written } = await templateRequests.of(setUp);
    const thinks = thinksByDefault(setUp);
    const calls = client && writers ? await listCallRequests(client, own, writers, thinks) : [];
    const sent = own.map(asChat);
    const met = written.filter((test) => sent.some((request) => wouldMeet(test, request, thinks)));
    // A model whose template has no way to write two calls in a turn never sends two back.
    const callsSingly =
      writers && !written.some(({ data }) => data.id === "template/parallel-calls" && data.output);
    const isPossible = ({ data }: TestRequest): boolean =>
      !callsSingly || !data.id.endsWith("parallel-calls");
    return {
      required: [...own, ...calls, ...met].filter(isPossible),
      guards: [...occasional, ...written.filter((test) => !met.includes(test))],
      occasional,
    };
  }
  return { subject, title, kind: "agent", base, listRequests };
}

export async function listAgentQuestions(
  names: readonly string[],
  user: UserSetUp,
  options: DoctorOptions,
  templateRequests: TemplateRequests,
): Promise<Question[]> {
  if (names.length > 0 || options.listen) refuseUnfit(user.setUp);
  const spelt = names.map((name) => CLIENTS.find((known) => known === name.toLowerCase()) ?? name);
  const agents = await Promise.all([...new Set(spelt)].map((name) => loadAgent(name, user, options)));
  const heard = options.listen ? await listenForAgent(options) : undefined;
  if (heard) user.notes.push(heard.note);
  const all = heard ? [heard, ...agents.filter(({ subject }) => subject !== heard.subject)] : agents;
  return all.map((agent) => askAbout(agent, user.setUp, templateRequests));
}
