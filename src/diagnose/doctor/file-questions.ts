// Cases and recorded failures are examined with their own template and flags, unless the user gives others.
import { parseCase } from "../../cases/load.js";
import type { Subject } from "../../core/subject.js";
import { loadCases } from "../../replay/load-cases.js";
import { templatesFolder } from "../../replay/targets/options.js";
import { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import { readTextFile } from "../../util/text-file.js";
import type { DoctorOptions } from "./options.js";
import type { Question, TestRequest } from "./question.js";
import type { RecordedFailure } from "./recorded-failures.js";
import { AS_IT_IS, isLive, isOtherEngine, type Server, type SetUp } from "./set-up.js";
import type { TemplateRequests } from "./template-requests.js";
import type { UserSetUp } from "./user-set-up.js";

function setUpFor(user: UserSetUp, ownArgs: readonly string[] = [], ownTemplate?: string): SetUp {
  const [server] = user.servers;
  if (isLive({ server })) return { ...AS_IT_IS, server, args: [] };
  const args = user.isWholeCommand || isOtherEngine(server) ? user.args : [...ownArgs, ...user.args];
  return {
    ...AS_IT_IS,
    server,
    args,
    variables: user.serverVariables,
    template: user.template ?? ownTemplate,
  };
}

const listingRequests =
  (
    required: TestRequest[],
    passing: TestRequest[],
    templateRequests: TemplateRequests,
  ): Question["listRequests"] =>
  async (setUp) => ({ required, guards: [...passing, ...(await templateRequests.of(setUp)).requests] });

/** Ollama and SGLang can do without. */
async function findCaseTemplate(
  subject: Subject,
  { servers: [server] }: UserSetUp,
  library: TemplateLibrary,
): Promise<string | undefined> {
  if (isLive({ server })) return undefined;
  return library.templateFor(subject).catch((error) => {
    if (error instanceof ConformError && ["ollama", "sglang"].includes(server.kind)) return undefined;
    throw error;
  });
}

export async function listCaseQuestions(
  files: readonly string[],
  user: UserSetUp,
  options: DoctorOptions,
  templateRequests: TemplateRequests,
): Promise<Question[]> {
  const library = new TemplateLibrary(user.formats, { folder: templatesFolder(options), own: user.template });
  const questions: Question[] = [];
  for (const subject of loadCases(files, user.formats)) {
    const { id, file, serverArgs } = subject;
    const template = await findCaseTemplate(subject, user, library);
    const test = { data: { ...parseCase(readTextFile(file), file), id }, origin: { file } };
    const listRequests = listingRequests([test], [], templateRequests);
    questions.push({
      subject: id,
      title: id,
      kind: "case",
      base: setUpFor(user, serverArgs, template),
      listRequests,
    });
  }
  return questions;
}

/** A cut output cannot be mended. But a grammar that refuses the template's own call makes a model write on and on. */
const listingPlainCall =
  (templateRequests: TemplateRequests): Question["listRequests"] =>
  async (setUp) => {
    const { requests } = await templateRequests.of(setUp);
    const first = requests.find(({ data }) => data.expect?.tool_calls?.length);
    return { required: first ? [first] : [], guards: requests };
  };

export function askAboutFailure(
  failure: RecordedFailure,
  user: UserSetUp,
  templateRequests: TemplateRequests,
): Question {
  const { id, examples, passing, template, serverArgs, contextSize, findings, build, similar } = failure;
  const base = setUpFor(user, serverArgs, template);
  const isOnlyCut =
    findings.length > 0 &&
    findings.every(({ rule, severity }) => rule === "output-cut" && severity === "warning");
  // The fault is first looked for on the build that had it.
  const isBuild = (each: Server): boolean => Boolean(build && each.build?.isBuild(build));
  const recordedOn = user.servers.find(isBuild) ?? user.servers.find(({ kind }) => kind === failure.engine);
  const server = (user.isWholeCommand ? undefined : recordedOn) ?? base.server;
  return {
    subject: id,
    title: id,
    kind: "exchange",
    base: {
      ...base,
      server,
      args: server.kind === base.server.kind ? base.args : [],
      // Ollama's command line does not show its context.
      recordedContext: user.isWholeCommand && server.kind !== "ollama" ? undefined : contextSize,
    },
    listRequests: isOnlyCut
      ? listingPlainCall(templateRequests)
      : listingRequests(examples, passing, templateRequests),
    recorded: { findings, build, similar },
  };
}
