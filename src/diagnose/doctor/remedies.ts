// The changes that may cure a fault, the least invasive first: a flag, the template, another build, the proxy, another engine.
import { propertiesOf } from "../../assert/rules/index.js";
import { KEYWORD_NAMES } from "../../assert/schema-nodes.js";
import type { AdapterName } from "../../core/adapters.js";
import type { Finding, Result } from "../../core/result.js";
import type { Program } from "../../engines/program.js";
import type { SetUpNeed } from "../../engines/set-up.js";
import { MERGE_SYSTEM, MERGE_TURNS, mapEffort } from "../../templates/preambles.js";
import { asArray } from "../../util/json.js";
import { raiseContext } from "./context-size.js";
import type { Fault } from "./faults.js";
import type { TestRequest } from "./question.js";
import { isLive, proxyGetsOutput, type SetUp, type SetUpChange } from "./set-up.js";
import type { TemplateLines } from "./template-line.js";

type PlainAdapter = Exclude<AdapterName, "relax-schemas">;

const ADAPTER_STEPS: Record<PlainAdapter, string> = {
  "merge-system": "Let the proxy merge system messages.",
  "flatten-tools": "Let the proxy turn the tools that the server does not take into plain functions.",
  "keep-reasoning": "Let the proxy put back the reasoning that the client drops.",
  "keep-call-ids": "Let the proxy put back the call ids that the client changes.",
  "tools-before-format": "Let the proxy ask for calls before it asks for the response format.",
  "rename-parameters":
    "Let the proxy give the server other names for the parameters that the template drops.",
  "retry-empty": "Let the proxy ask again when a reply is empty.",
};

export interface RemedyContext {
  /** The user's own, and those that may take its place. */
  servers: readonly Program[];
  templateLines: TemplateLines;
  onStep(text: string, kind?: "trial"): void;
  /** Hears of a remedy that was left out, in a sentence. */
  onUntried(note: string): void;
  /** The template that the model's publisher has now, if it differs from the model's own. */
  fetchPublished(): Promise<{ text: string; source: string } | undefined>;
}

const names = ({ remedies = [] }: Finding, ...codes: string[]): boolean =>
  remedies.some(({ code }) => codes.includes(code));

const isTemplateError = ({ params }: Finding): boolean => String(params?.kind).startsWith("template-");

const losesDetailOfTool = ({ code }: Finding): boolean =>
  code === "parameter-missing" || code === "description-missing";

const mayLieInMessages = (finding: Finding): boolean =>
  isTemplateError(finding) ||
  (finding.rule === "prompt-mismatch" && !names(finding, "flatten-tools") && !losesDetailOfTool(finding));

const losesThinking = (finding: Finding): boolean =>
  finding.rule === "reasoning-dropped" ||
  finding.rule === "cache-lost" ||
  names(finding, "keep-earlier-thinking");

function listNeeds(finding: Finding | undefined): SetUpNeed[] {
  const ofServer = (finding?.remedies ?? []).filter(
    ({ kind, code }) => kind === "server-flag" || code === "enable-tools",
  );
  return [
    "usual-settings",
    ...(finding && losesThinking(finding) ? (["keep-earlier-thinking"] as const) : []),
    ...ofServer.map(({ code }) => code as SetUpNeed),
  ];
}

async function* changeTemplate(
  finding: Finding | undefined,
  setUp: SetUp,
  context: RemedyContext,
): AsyncGenerator<SetUpChange> {
  const { template = "" } = setUp;
  const { templateFlag } = setUp.server.abilities;
  if (finding && mayLieInMessages(finding))
    for (const preamble of [
      MERGE_SYSTEM,
      MERGE_TURNS,
      ...(isTemplateError(finding) ? [mapEffort(template)] : []),
    ])
      if (preamble) yield { step: `Use the template with a preamble that ${preamble.does}.`, preamble };
  const published = finding?.layer === "client" ? undefined : await context.fetchPublished();
  if (published)
    yield {
      step: `Use the template that ${published.source} publishes now.`,
      template: { text: published.text, name: published.source.replace(/.*\//, "") },
      drop: templateFlag ? [templateFlag] : [],
    };
}

async function mendTemplate(
  finding: Finding | undefined,
  shownIn: Result | undefined,
  { template }: SetUp,
  { templateLines }: RemedyContext,
): Promise<SetUpChange[]> {
  if (!finding || !shownIn?.detail || template === undefined) return [];
  const line = await templateLines.find(template, finding, shownIn.detail.request);
  if (!line?.mend) return [];
  return [
    {
      step: `Use the template with the condition in line ${line.number} changed to "${line.mend.condition}".`,
      template: { text: line.mend.template, name: `line-${line.number}` },
      keepsPrompts: true,
    },
  ];
}

/** A written output has the parameter under its old name, so only a live model can show that a new one works. */
function mayRename({ code, params }: Finding, { data }: TestRequest, setUp: SetUp): boolean {
  const lost = String(params?.name).split(".").at(-1) ?? "";
  const isKeyword = code === "parameter-missing" && KEYWORD_NAMES.includes(lost);
  return isKeyword && (isLive(setUp) || !data.output?.includes(lost));
}

function* listProxyChanges(finding: Finding, { test }: Fault, setUp: SetUp): Generator<SetUpChange> {
  const fitting: Record<PlainAdapter, boolean> = {
    "merge-system": mayLieInMessages(finding) || finding.rule === "request-refused",
    "flatten-tools": names(finding, "flatten-tools") || finding.rule === "request-refused",
    "keep-reasoning": losesThinking(finding),
    "keep-call-ids": names(finding, "keep-call-ids"),
    "tools-before-format": names(finding, "tools-before-format"),
    "rename-parameters": mayRename(finding, test, setUp),
    // A scripted model would only write the same again.
    "retry-empty": finding.rule === "empty-reply" && isLive(setUp),
  };
  for (const [adapter, fits] of Object.entries(fitting) as [PlainAdapter, boolean][])
    if (fits) yield { step: ADAPTER_STEPS[adapter], adapter };
  const relax = asArray(finding.remedies?.find(({ code }) => code === "drop-keywords")?.params?.keywords).map(
    String,
  );
  if (relax.length > 0)
    yield {
      step: `Let the proxy take ${[...new Set(relax)].join(", ")} out of the schemas.`,
      adapter: "relax-schemas",
      relax,
    };
  const liesInReply =
    !["client", "template"].includes(finding.layer) && finding.rule !== "grammar-refuses-format";
  // A call that was left in the text is repaired from the reply. A server that fails leaves only the raw output.
  const hasText =
    !propertiesOf(finding.rule).findsServerFailure || proxyGetsOutput(setUp, test.data.api ?? "chat", true);
  if (liesInReply && hasText)
    yield { step: "Let the proxy repair the reply from what the model wrote.", repair: true };
}

function useProxy(fault: Fault, setUp: SetUp, { onUntried }: RemedyContext): SetUpChange[] {
  const { finding } = fault;
  const { server } = setUp;
  // No proxy can bring tools to a server that refuses them all.
  if (!finding || server.abilities.onlyParses || names(finding, "enable-tools")) return [];
  const changes = [...listProxyChanges(finding, fault, setUp)];
  const { proxyObstacle } = server.readAccess(setUp);
  if (proxyObstacle === undefined || changes.length === 0) return changes;
  onUntried(`The proxy was not tried, since it cannot take the place of a server that ${proxyObstacle}.`);
  return [];
}

const useServer = (server: Program): SetUpChange => ({
  step: `Run ${server.label} in place of your server.`,
  server,
});

/** Not every engine shows its prompt, so only a fault in reading the output can be seen to go. */
function useOtherEngine({ finding, test }: Fault, setUp: SetUp, context: RemedyContext): SetUpChange[] {
  const { server } = setUp;
  const others = context.servers.filter(({ engine }) => engine !== server.engine);
  const liesInReading = finding?.layer === "server" && !propertiesOf(finding.rule).findsPromptLoss;
  if (!liesInReading || test.data.output === undefined || others.length === 0) return [];
  if (!server.readAccess(setUp).isGuarded) return others.map(useServer);
  context.onUntried("No other engine was tried, since its command would lack your server's key or TLS.");
  return [];
}

export async function* listRemedies(
  fault: Fault,
  setUp: SetUp,
  context: RemedyContext,
  shownIn?: Result,
): AsyncGenerator<SetUpChange> {
  const { finding } = fault;
  const { server } = setUp;
  // Nothing before the reply can change one that is already written.
  if (fault.test.recordedReply) return yield* useProxy(fault, setUp, context).filter(({ repair }) => repair);
  if (finding?.code === "too-small") return yield* raiseContext(finding, setUp);
  for (const need of listNeeds(finding)) yield* server.meet(need, setUp);
  if (server.abilities.templateFlag) {
    yield* changeTemplate(finding, setUp, context);
    yield* await mendTemplate(finding, shownIn, setUp, context);
  }
  yield* context.servers.filter((other) => other !== server && other.engine === server.engine).map(useServer);
  yield* useProxy(fault, setUp, context);
  yield* useOtherEngine(fault, setUp, context);
}
