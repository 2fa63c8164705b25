// The changes that may cure a fault, the least invasive first: a flag, the template, another build, the proxy, another engine.
import type { AdapterName } from "../../core/adapters.js";
import type { Finding } from "../../core/result.js";
import { readFlag, usesFlag } from "../../engines/llama-cpp/server-command.js";
import { MERGE_SYSTEM, MERGE_TURNS, mapEffort } from "../../templates/preambles.js";
import { asArray, asObject, stringifyJson, tryParseJson } from "../../util/json.js";
import { raiseContext } from "./context-size.js";
import { type Fault, LOSSES } from "./faults.js";
import { namesParsers, type Server, type SetUp, type SetUpChange } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";

/** Each changes how calls are read or written, and is often copied from advice for another model. */
const DOUBTFUL_FLAGS = ["--skip-chat-parsing", "--special", "--reasoning-format"];
const TEMPLATE_FLAGS = ["--chat-template", "--chat-template-file"];
const PARSER_FLAGS = ["--tool-call-parser", "--reasoning-parser"];
/** The switches with which templates keep the thinking of earlier turns. */
const KEEP_THINKING = { preserve_thinking: true, clear_thinking: false, truncate_history_thinking: false };

type PlainAdapter = Exclude<AdapterName, "relax-schemas">;

const ADAPTER_STEPS: Record<PlainAdapter, string> = {
  "merge-system": "Let the proxy merge system messages.",
  "flatten-tools": "Let the proxy turn the tools that the server does not take into plain functions.",
  "keep-reasoning": "Let the proxy put back the reasoning that the client drops.",
  "keep-call-ids": "Let the proxy put back the call ids that the client changes.",
  "tools-before-format": "Let the proxy ask for calls before it asks for the response format.",
};

export interface RemedyContext {
  user: UserSetUp;
  /** The template that the model's publisher has now, if it differs from the model's own. */
  fetchPublished(): Promise<{ text: string; source: string } | undefined>;
}

const names = ({ remedies = [] }: Finding, ...codes: string[]): boolean =>
  remedies.some(({ code }) => codes.includes(code));

const isTemplateError = ({ params }: Finding): boolean => String(params?.kind).startsWith("template-");

const mayLieInMessages = (finding: Finding): boolean =>
  isTemplateError(finding) || (finding.rule === "prompt-mismatch" && !names(finding, "flatten-tools"));

const losesThinking = (finding: Finding): boolean =>
  finding.rule === "reasoning-dropped" ||
  finding.rule === "cache-lost" ||
  names(finding, "keep-earlier-thinking");

function* keepThinking({ args, server, template = "" }: SetUp): Generator<SetUpChange> {
  if (server.build?.hasFlag("--reasoning-preserve"))
    yield {
      step: "Keep the thinking of earlier turns, with --reasoning-preserve.",
      add: ["--reasoning-preserve"],
      drop: ["--no-reasoning-preserve"],
    };
  const own = asObject(tryParseJson(readFlag(args, "--chat-template-kwargs") ?? "{}"));
  for (const [name, value] of Object.entries(KEEP_THINKING))
    if (template.includes(name))
      yield {
        step: `Keep the thinking of earlier turns, with the template's switch ${name}.`,
        add: ["--chat-template-kwargs", stringifyJson({ ...own, [name]: value })],
      };
}

function* changeFlags(
  finding: Finding | undefined,
  setUp: SetUp,
  { user }: RemedyContext,
): Generator<SetUpChange> {
  const { args, server } = setUp;
  if (
    usesFlag(args, "--no-jinja") ||
    (user.isWholeCommand && server.build?.needsJinjaFlag && !usesFlag(args, "--jinja"))
  )
    yield { step: "Start the server with --jinja.", add: ["--jinja"], drop: ["--no-jinja"] };
  const own = user.model?.template;
  for (const flag of TEMPLATE_FLAGS.filter((each) => usesFlag(args, each)))
    if (own)
      yield {
        step: `Leave out ${flag}, so that the model's own template is used.`,
        drop: [flag],
        template: { text: own },
      };
  for (const flag of DOUBTFUL_FLAGS.filter((each) => usesFlag(args, each)))
    yield { step: `Leave out ${flag}.`, drop: [flag] };
  if (!finding) return;
  if (losesThinking(finding)) yield* keepThinking(setUp);
  for (const { kind, code, args: add } of finding.remedies ?? [])
    if (kind === "server-flag" && add && code !== "enable-tools")
      yield { step: `Start the server with ${add.join(" ")}.`, add };
}

async function* changeTemplate(
  finding: Finding | undefined,
  setUp: SetUp,
  context: RemedyContext,
): AsyncGenerator<SetUpChange> {
  const { template = "" } = setUp;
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
      drop: ["--chat-template"],
    };
}

function* useProxy(finding: Finding): Generator<SetUpChange> {
  const fitting: Record<PlainAdapter, boolean> = {
    "merge-system": mayLieInMessages(finding) || finding.rule === "request-refused",
    "flatten-tools": names(finding, "flatten-tools") || finding.rule === "request-refused",
    "keep-reasoning": losesThinking(finding),
    "keep-call-ids": names(finding, "keep-call-ids"),
    "tools-before-format": names(finding, "tools-before-format"),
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
  if (liesInReply) yield { step: "Let the proxy repair the reply from what the model wrote.", repair: true };
}

/** Whether the real proxy would get the raw output that a repair needs. */
function canRepair({ finding, test }: Fault, { server }: SetUp): boolean {
  // Ollama stops the model at a parse error.
  if (server.kind === "ollama") return finding?.rule !== "server-error" && finding?.rule !== "stream-error";
  return server.kind !== "vllm" || (test.data.api ?? "chat") === "chat";
}

const useServer = (server: Server): SetUpChange => ({
  step: `Run ${server.label} in place of your server.`,
  server,
});

export async function* listRemedies(
  fault: Fault,
  setUp: SetUp,
  context: RemedyContext,
): AsyncGenerator<SetUpChange> {
  const { finding, test } = fault;
  const { user } = context;
  const { kind } = setUp.server;
  if (finding?.code === "too-small") return yield raiseContext(finding, setUp, user.model);
  if (kind === "llamaServer") yield* changeFlags(finding, setUp, context);
  if (namesParsers(setUp.server) && PARSER_FLAGS.some((flag) => usesFlag(setUp.args, flag)))
    yield { step: "Use the parsers for your model's format.", drop: PARSER_FLAGS };
  if (kind === "llamaServer" || kind === "vllm") yield* changeTemplate(finding, setUp, context);
  const others = user.servers.filter((server) => server !== setUp.server);
  yield* others.filter((server) => server.kind === kind).map(useServer);
  // No request reaches SGLang's parsers, and the proxy cannot get its raw output.
  if (finding && kind !== "sglang")
    for (const change of useProxy(finding)) if (!change.repair || canRepair(fault, setUp)) yield change;
  // Not every engine shows its prompt, so only a fault in reading the output can be seen to go.
  if (finding?.layer === "server" && !LOSSES.includes(finding.rule) && test.data.output !== undefined)
    yield* others.filter((server) => server.kind !== kind).map(useServer);
}
