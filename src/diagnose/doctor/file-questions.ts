// Cases and recorded failures are examined with their own template and flags, unless the user gives others.
import { parseCase } from "../../cases/load.js";
import type { Subject } from "../../core/subject.js";
import { loadCases } from "../../replay/load-cases.js";
import { templatesFolder } from "../../replay/targets/options.js";
import { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import { readTextFile } from "../../util/text-file.js";
import type { Question, TestRequest } from "./question.js";
import type { RecordedFailure } from "./recorded-failures.js";
import { isLive, onServer, type SetUp } from "./set-up.js";
import type { TemplateRequests } from "./template-requests.js";
import type { UserSetUp } from "./user-set-up.js";

function setUpFor({ setUp }: UserSetUp, ownArgs: readonly string[] = [], ownTemplate?: string): SetUp {
  if (isLive(setUp)) return setUp;
  const takesOwn = !setUp.front && setUp.server.abilities.takesCaseFlags;
  return {
    ...setUp,
    args: takesOwn ? [...ownArgs, ...setUp.args] : setUp.args,
    template: setUp.template ?? ownTemplate,
  };
}

const listingRequests =
  (
    required: TestRequest[],
    passing: TestRequest[],
    templateRequests: TemplateRequests,
  ): Question["listRequests"] =>
  async (setUp) => ({ required, guards: [...passing, ...(await templateRequests.of(setUp)).requests] });

async function findCaseTemplate(
  subject: Subject,
  { servers: [server] }: UserSetUp,
  library: TemplateLibrary,
): Promise<string | undefined> {
  if (isLive({ server })) return undefined;
  return library.templateFor(subject).catch((error) => {
    if (error instanceof ConformError && !server.abilities.needsTemplate) return undefined;
    throw error;
  });
}

export async function listCaseQuestions(
  files: readonly string[],
  user: UserSetUp,
  templateRequests: TemplateRequests,
): Promise<Question[]> {
  const library = new TemplateLibrary(user.formats, {
    folder: templatesFolder(user.options),
    own: user.setUp.template,
  });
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
  // A live model is asked again, so that other cures than a repair can be tried.
  const sent = isLive(base) ? examples.map(({ recordedReply, ...test }) => test) : examples;
  const isOnlyCut =
    findings.length > 0 &&
    findings.every(({ rule, severity }) => rule === "output-cut" && severity === "warning");
  // The fault is first looked for on the build that had it.
  const recordedOn =
    user.servers.find((each) => build && each.isBuild(build)) ??
    user.servers.find(({ engine }) => engine.traits.id === failure.engine);
  const server = (base.front ? undefined : recordedOn) ?? base.server;
  return {
    subject: id,
    title: id,
    kind: "exchange",
    base: { ...onServer(base, server), recordedContext: contextSize },
    listRequests: isOnlyCut
      ? listingPlainCall(templateRequests)
      : listingRequests(sent, passing, templateRequests),
    recorded: { findings, build, similar },
  };
}
