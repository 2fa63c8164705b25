// An agent is checked with its own kinds of request, with calls to its own tools, and with the template's cases that it would meet.
import { asChat, wouldMeet, writeAgentCalls } from "../../cases/from-template/agent-cases.js";
import { PROFILES, profileCases } from "../../cases/profiles/cases.js";
import { CASE_VERSION } from "../../cases/schema.js";
import { CLIENTS, type Client, isImageTurn } from "../../core/clients.js";
import { ignore } from "../../core/options.js";
import { loadRecordedProfile } from "../../replay/clients.js";
import { ConformError } from "../../util/errors.js";
import { listenForAgent } from "./listen/listen.js";
import type { Question, TestRequest } from "./question.js";
import { isLive, type SetUp } from "./set-up.js";
import { type TemplateRequests, thinksByDefault } from "./template-requests.js";
import type { UserSetUp } from "./user-set-up.js";

export interface Agent {
  subject: string;
  title: string;
  /** The profile that knows its later turns and calls. */
  profiled?: Client;
  requests: TestRequest[];
}

function refuseUnfit(setUp: SetUp): void {
  const { abilities, engine, howToNameModel } = setUp.server;
  if (abilities.onlyParses)
    throw new ConformError(
      `--${engine.replay?.flag} runs only ${engine.traits.title}'s parsers, which never see an agent's request. Give a recording or a case, or try your live server with --server URL`,
    );
  if (setUp.template === undefined && !isLive(setUp))
    throw new ConformError(`doctor needs your model: ${howToNameModel}`);
}

async function loadAgent(name: string, { formats, options }: UserSetUp): Promise<Agent> {
  const client = CLIENTS.find((known) => known === name);
  if (client) {
    const requests = profileCases(client).map((data) => ({ data }));
    return { subject: name, title: PROFILES[client].title, profiled: client, requests };
  }
  const recorded = await loadRecordedProfile(name, formats, options.warn ?? ignore);
  const requests = recorded.map(
    ({ id, client: sender, api, request, native = request }): TestRequest => ({
      data: { version: CASE_VERSION, id, client: sender, api, request: native },
    }),
  );
  return { subject: name, title: name, requests };
}

function askAbout(agent: Agent, base: SetUp, templateRequests: TemplateRequests): Question {
  const { subject, title, profiled: client, requests } = agent;
  const occasional = requests.filter(({ data }) => isImageTurn(data.id, client));
  const own = requests.filter((test) => !occasional.includes(test));
  async function listRequests(setUp: SetUp) {
    const { writers, requests: written } = await templateRequests.of(setUp);
    const thinks = thinksByDefault(setUp);
    const cases = own.map(({ data }) => data);
    const answered = client && writers ? await writeAgentCalls(client, cases, writers, thinks) : [];
    const calls = answered.map((data) => ({ ...own[0], data }));
    const sent = cases.map(asChat);
    const met = written.filter(({ data }) => sent.some((request) => wouldMeet(data, request, thinks)));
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
  templateRequests: TemplateRequests,
): Promise<Question[]> {
  const { options } = user;
  if (names.length > 0 || options.listen) refuseUnfit(user.setUp);
  const agents = await Promise.all([...new Set(names)].map((name) => loadAgent(name, user)));
  const heard = options.listen ? await listenForAgent(options) : undefined;
  if (heard) user.notes.push(heard.note);
  const all = heard ? [heard, ...agents.filter(({ subject }) => subject !== heard.subject)] : agents;
  return all.map((agent) => askAbout(agent, user.setUp, templateRequests));
}
