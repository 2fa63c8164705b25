// Cases and recorded failures are examined with their own template and flags, unless the user gives others.
import { parseCase } from "../../cases/load.js";
import type { Subject } from "../../core/subject.js";
import { loadCases } from "../../replay/load-cases.js";
import { templatesFolder } from "../../replay/targets/options.js";
import { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import { readTextFile } from "../../util/text-file.js";
import type { Inquiry, Probe } from "./inquiry.js";
import type { DoctorOptions } from "./options.js";
import type { RecordedFailure } from "./recorded-failures.js";
import { AS_IT_IS, isLive, isOtherEngine, type Server, type SetUp } from "./set-up.js";
import type { TemplateProbes } from "./template-probes.js";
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

const listingProbes =
  (required: Probe[], passing: Probe[], templateProbes: TemplateProbes): Inquiry["listProbes"] =>
  async (setUp) => ({ required, guards: [...passing, ...(await templateProbes.of(setUp)).probes] });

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

export async function listCaseInquiries(
  files: readonly string[],
  user: UserSetUp,
  options: DoctorOptions,
  templateProbes: TemplateProbes,
): Promise<Inquiry[]> {
  const library = new TemplateLibrary(user.formats, { folder: templatesFolder(options), own: user.template });
  const inquiries: Inquiry[] = [];
  for (const subject of loadCases(files, user.formats)) {
    const { id, file, serverArgs } = subject;
    const template = await findCaseTemplate(subject, user, library);
    const probe = { data: { ...parseCase(readTextFile(file), file), id }, origin: { file } };
    const listProbes = listingProbes([probe], [], templateProbes);
    inquiries.push({
      subject: id,
      title: id,
      kind: "case",
      base: setUpFor(user, serverArgs, template),
      listProbes,
    });
  }
  return inquiries;
}

/** A cut output cannot be mended. But a grammar that refuses the template's own call makes a model write on and on. */
const listingPlainCall =
  (templateProbes: TemplateProbes): Inquiry["listProbes"] =>
  async (setUp) => {
    const { probes } = await templateProbes.of(setUp);
    const first = probes.find(({ data }) => data.expect?.tool_calls?.length);
    return { required: first ? [first] : [], guards: probes };
  };

export function inquireIntoFailure(
  failure: RecordedFailure,
  user: UserSetUp,
  templateProbes: TemplateProbes,
): Inquiry {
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
    listProbes: isOnlyCut
      ? listingPlainCall(templateProbes)
      : listingProbes(examples, passing, templateProbes),
    recorded: { findings, build, similar },
  };
}
