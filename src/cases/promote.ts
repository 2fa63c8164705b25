import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffReply, fieldOf } from "../assert/diff.js";
import { faultsToKeep, type Levels } from "../assert/findings.js";
import { Judge } from "../assert/judge.js";
import { buildRuleContext, type RuleContext } from "../assert/rule-context.js";
import { propertiesOf } from "../assert/rules/index.js";
import type { Exchange } from "../core/exchange.js";
import { type Expectation, toExpectation } from "../core/expectation.js";
import type { Attempt } from "../core/observation.js";
import { continuesStored, conversationLack } from "../core/request.js";
import type { Finding } from "../core/result.js";
import { explainMissingOutput } from "../engines/registry.js";
import type { Registry } from "../formats/registry.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { digestOf } from "../util/digest.js";
import { explaining } from "../util/errors.js";
import { isObject, type JsonObject } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import { caseToYaml } from "./save.js";
import { CASE_VERSION, type Case, formatFields } from "./schema.js";
import { cutToSingleCall } from "./single-call.js";

export interface Promotion {
  /** The case's file name. */
  name: string;
  data: Case;
  /** The file's first line. */
  comment: string;
  template?: { name: string; text: string };
  /** Why the case cannot be trusted until someone has read it. */
  review?: string;
}

/** A call whose arguments are no object cannot be written as an expected one. */
function caseExpectation({ tool_calls, finish_reason, ...text }: Expectation): Case["expect"] {
  const calls = tool_calls?.map(({ name, arguments: value }) => ({
    name,
    arguments: isObject(value) ? value : undefined,
  }));
  return { ...text, tool_calls: calls, finish_reason };
}

/** What the case should expect, and why that needs a review, if it does. */
function expectationFor(
  context: RuleContext,
  observed: Attempt,
  rawMissing?: string,
): [Expectation | undefined, string?] {
  const { reading, reference, attempt } = context;
  if (reference && Object.keys(reference).length > 0) return [reference];
  const reply = observed.failure || observed.aborted ? null : observed.reply;
  const malformed = reading?.malformations.find(({ intentClear }) => !intentClear);
  let why = malformed
    ? `the raw output is malformed: ${malformed.message}`
    : "correct servers may read this output in more than one way";
  if (attempt.raw === undefined) why = `there is no raw output: ${rawMissing}`;
  else if (!reading) why = "no reference parser knows this model's format";

  if (!reply) return [undefined, `there is no expect, since the reply did not finish and ${why}`];
  if (!reading)
    return [toExpectation(reply), `expect is only what the server was observed to reply, since ${why}`];
  const disputed = new Set(diffReply(toExpectation(reading.reply), reply).map(fieldOf));
  return [
    toExpectation(reply, disputed),
    `expect is only what the server was observed to reply, where the reference parser agrees, since ${why}`,
  ];
}

/** Errors after which the model had begun to write, and which therefore depend on what it wrote. */
const ERRORS_OF_OUTPUT = ["output-parse", "stream-diff"];

function liesInReply({ rule }: Finding, { attempt, error }: RuleContext): boolean {
  const { needsNoOutput, findsServerFailure = false } = propertiesOf(rule);
  if (!needsNoOutput) return true;
  return (
    findsServerFailure && (attempt.failure?.kind !== "status" || ERRORS_OF_OUTPUT.includes(error?.kind ?? ""))
  );
}

/** The fields that keep the case failing for what the exchange failed for. */
function faultFields(findings: Finding[], context: RuleContext, levels: Levels): Partial<Case> {
  const faults = faultsToKeep(findings);
  if (faults.length === 0) return {};
  const rules = [...new Set(faults.map(({ rule }) => rule))];
  const raised = findings.map(({ rule }) => rule).filter((rule) => levels.get(rule) === "error");
  const needsOutput =
    context.attempt.raw === undefined && faults.every((fault) => liesInReply(fault, context));
  return {
    promoted_for: rules,
    needs_output: needsOutput || undefined,
    rules: raised.length > 0 ? Object.fromEntries(raised.map((rule) => [rule, "error"])) : undefined,
  };
}

/** Where the model ended the turn itself, or the server made the copies, the grammar is not in question. */
const mayBeForcedLoop = ({ rule, code, layer }: Finding): boolean =>
  rule === "repeated-call" && code === "in-one-reply" && layer === "unknown";

/** The context of a model that wrote `raw`, and then ended its turn. */
function withOutput({ subject, observed, attempt, formats }: RuleContext, raw: string): RuleContext {
  const ended = { mode: attempt.mode, reply: null, prompt: attempt.prompt, raw, endedByModel: true };
  return buildRuleContext({ ...subject, output: raw, cutOff: false }, observed, ended, formats);
}

function whyNotReplayable(request: JsonObject, findings: Finding[]): string | undefined {
  if (continuesStored(request)) return "the request refers to earlier turns that only its server holds";
  if (faultsToKeep(findings).some(({ rule }) => rule === "context-overflow"))
    return "its fault lay in the size of the server's context, which only a run with --server can show";
  return undefined;
}

/** Makes a case of an exchange. Undefined if its request holds no conversation at all, or it is past a limit. */
export function promote(
  exchange: Exchange,
  file: string,
  formats: Registry,
  levels: Levels = new Map(),
): Promotion | undefined {
  const subject = subjectOfExchange(exchange, file, formats);
  const { api, recorded, native: request = subject.request } = subject;
  const [attempt] = recorded.attempts;
  if (!attempt || "skipped" in recorded || conversationLack(api, request)) return undefined;
  if (exchange.rebuilt?.lacks.includes("conversation")) return undefined;

  // What the server made of the output has no say in what the case expects.
  const asRecorded = buildRuleContext(subject, recorded, { ...attempt, reply: null }, formats);
  // The case stands alone, so it is judged without the rest of its conversation.
  const { findings } = new Judge(formats, levels).judge(subject, "recorded", recorded);
  const singleCall = findings.some(mayBeForcedLoop) ? cutToSingleCall(asRecorded) : undefined;
  const context = singleCall === undefined ? asRecorded : withOutput(asRecorded, singleCall);
  const [expect, doubt] = expectationFor(context, attempt, explainMissingOutput(exchange));
  const review = whyNotReplayable(request, findings) ?? doubt;
  // With its stop string, the output is cut again in a replay.
  const output =
    singleCall ?? (subject.output === undefined ? undefined : subject.output + (attempt.stopString ?? ""));
  const format = context.format?.id;
  const text = recorded.template;
  const hash = digestOf(text ?? "").slice(0, 8);
  const template = text === undefined ? undefined : { name: `${format ?? "template"}-${hash}.jinja`, text };
  const { stream, stream_options, ...asked } = request;
  const id = exchange.id.replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/^[.-]+/, "");
  const data: Case = {
    version: CASE_VERSION,
    id,
    title: subject.title || undefined,
    tags: review ? ["needs-review"] : undefined,
    source: `recording ${exchange.id}`,
    client: subject.client,
    api: api === "chat" ? undefined : api,
    ...formatFields(context.format, formats),
    template: template?.name,
    server_args: subject.serverArgs.length > 0 ? subject.serverArgs : undefined,
    live: true,
    request: asked,
    thinking_open: format === undefined ? undefined : subject.thinkingOpen,
    output,
    cut_off: context.subject.cutOff || undefined,
    ...faultFields(findings, context, levels),
    expect: expect && caseExpectation(expect),
  };
  const origin =
    singleCall === undefined ? "" : "output is the first call of a loop, and then the end of the turn. ";
  const comment = review
    ? `NEEDS REVIEW: ${review}.`
    : `${origin}expect is the ${format} reference parser's reading of output.`;
  return { name: `${id}.yaml`, data, comment, template, review };
}

export type Saved = "written" | "unchanged" | "conflict";

function saveFile(path: string, text: string, overwrite: boolean): Saved {
  if (existsSync(path)) {
    if (readTextFile(path).replaceAll("\r\n", "\n") === text.replaceAll("\r\n", "\n")) return "unchanged";
    if (!overwrite) return "conflict";
  }
  explaining(`cannot write ${path}`, () => writeFileSync(path, text));
  return "written";
}

/** Writes the case, and its template beside it. A file that was edited since is kept, unless `overwrite`. */
export function savePromotion(
  { name, data, comment, template }: Promotion,
  folder: string,
  overwrite: boolean,
): Saved {
  explaining(`cannot write to ${folder}`, () => mkdirSync(folder, { recursive: true }));
  if (template) saveFile(join(folder, template.name), template.text, overwrite);
  return saveFile(join(folder, name), caseToYaml(data, [comment]), overwrite);
}
