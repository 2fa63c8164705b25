// Comes to a verdict on one subject.

import { propertiesOf } from "../../assert/rules/index.js";
import type { Check, Fix } from "../../core/diagnosis.js";
import type { Finding } from "../../core/result.js";
import type { Program } from "../../engines/program.js";
import { ConformError } from "../../util/errors.js";
import { listAbilities } from "./abilities.js";
import { nameAgentKey } from "./agent-settings.js";
import { carriesCall, distinctFindings, type Fault, firstOfEach, NOTHING_RAN, wasJudged } from "./faults.js";
import { listDetails } from "./finding-details.js";
import { type FixContext, writeFix } from "./fix.js";
import { needsNewerServer } from "./newer-model.js";
import { streamsCall } from "./outside/asked-call.js";
import { describeUntried, listUntriedChanges } from "./outside/untried.js";
import { conformCommand } from "./own-program.js";
import type { Question } from "./question.js";
import { isUpstreams, writeReportCommands } from "./report-commands.js";
import type { Search, TestedSetUp } from "./search.js";
import { isLive } from "./set-up.js";

/** A replay can show only these layers to be innocent. */
const CURED_BY_A_BUILD = ["server", "unknown"];

export function checkUntried(
  { subject, recorded }: Pick<Question, "subject" | "recorded">,
  note: string,
): Check {
  const { findings = [], similar } = recorded ?? {};
  const advice = [...new Set(findings.flatMap(({ next }) => next ?? []))];
  return {
    subject,
    verdict: "broken",
    findings,
    cause: findings[0]?.message,
    tried: [],
    advice,
    similar,
    note,
  };
}

const howToCapture = ({ engine }: Program): string =>
  `${conformCommand("record")} ${engine.rawOutputRequest ? "--ask-raw" : `-- ${engine.traits.title} ARGS`}`;

/** Why a recorded failure cannot be shown on this set-up, if it cannot. */
export async function findObstacle(question: Question): Promise<string | undefined> {
  const { base, recorded } = question;
  if (!recorded) return undefined;
  const { required } = await question.listRequests(base);
  if (required.some(({ recordedReply }) => recordedReply)) return undefined;
  if (base.template === undefined && base.server.abilities.needsTemplate)
    return "Nothing was tried, since the recording holds no template. Give it with --template, or your server's command line after --.";
  if (required.length === 0) return "Nothing was tried, since its request cannot be sent again.";
  if (isLive(base))
    return recorded.findings.length === 0
      ? "It has no fault, so nothing was sent to the live model."
      : undefined;
  if (required.every(({ data }) => data.needs_output))
    return `Nothing was tried, since its raw output was not captured. Record it again with ${howToCapture(base.server)}.`;
  const isOverflow = recorded.findings.some(({ rule }) => rule === "context-overflow");
  const isUncounted = isOverflow && required.every(({ neededTokens }) => neededTokens === undefined);
  return isUncounted ? "Nothing was tried, since the size of that server's context is not known." : undefined;
}

/** A recorded failure that passes on the given server. */
async function explainPass(
  { question, runner }: Search,
  start: TestedSetUp,
  context: FixContext,
): Promise<Check> {
  const { subject, base, recorded } = question;
  const { findings = [], build = "", similar } = recorded ?? {};
  if (isLive(base))
    return {
      subject,
      verdict: "works",
      findings: [],
      tried: [],
      similar,
      note: "The fault did not come again on this server. A model may answer otherwise next time.",
    };
  const wasReplayed = start.tested.some(({ test }) => test.origin);
  const liesInBuild = findings.every(({ layer }) => CURED_BY_A_BUILD.includes(layer));
  const { version } = (await (await runner.servers.targetFor(base)).identify?.()) ?? {};
  const isSameBuild = base.server.isBuild(build) ?? (!build || version === build);
  if (!wasReplayed || !liesInBuild || isSameBuild)
    return checkUntried(
      question,
      "The fault did not show when the request was sent again, so no cure could be tried.",
    );
  const change = { step: `Run ${base.server.label}, on which it passes.`, server: base.server };
  const fix = await writeFix(question, { ...start, changes: [change] }, context);
  return { subject, verdict: "fixable", findings, cause: findings[0]?.message, fix, tried: [], similar };
}

export class ModelMadeNoCall extends ConformError {}

/** Green means checked: an agent works only if a call has been seen to get through. */
function refuseUnchecked({ kind, title, base }: Question, { tested }: TestedSetUp): void {
  if (kind !== "agent") return;
  if (isLive(base) && !tested.some(carriesCall))
    throw new ModelMadeNoCall(
      `cannot tell whether ${title} works: its requests pass, but the model made no call when it was asked for one. Try a model that is better with tools`,
    );
  if (tested.some(({ test }) => test.outside) && !tested.some(streamsCall))
    throw new ModelMadeNoCall(
      `cannot tell whether ${title} works: the model's calls came in whole replies, but none came in a stream, which is what the agent asks for. The server may lose them there. Record the agent to see: ${conformCommand("record", "--upstream", "URL")}`,
    );
  const unsent = tested.find(
    ({ test, result }) => test.data.output === undefined && result.status === "skip",
  );
  if (unsent)
    throw new (isLive(base) ? ModelMadeNoCall : ConformError)(
      `cannot tell whether ${title} works, since ${unsent.result.case} was skipped: ${unsent.result.reason}`,
    );
  if (tested.some(carriesCall)) return;
  throw new ConformError(
    `cannot tell whether ${title} works: its requests pass, but no call was checked, since the template does not show how its model writes one. Try the real model, with --server`,
  );
}

const PROMPT_UNSEEN = "Its prompt was not checked, since this server does not show it on the agent's API.";

async function remarkOn(search: Search, attempt: TestedSetUp): Promise<string | undefined> {
  const [fault] = await search.listOccasionalFaults(attempt);
  const [first] = attempt.tested;
  const isUnseen =
    search.question.kind === "agent" && !isLive(attempt.setUp) && first?.result.detail?.prompt === undefined;
  const noImages = fault && nameAgentKey(search.question.subject, "noImages");
  const remarks = [
    isUnseen && PROMPT_UNSEEN,
    fault &&
      `Keep it from opening images${noImages ? ` (not tried: set ${noImages})` : ""}, since that turn fails: ${fault.message}`,
  ];
  return remarks.filter(Boolean).join(" ") || undefined;
}

const describePartlyBetter = ({ partlyBetter }: Search): string | undefined =>
  partlyBetter.size === 0
    ? undefined
    : `A failing request passes on ${[...partlyBetter].join(" and ")}, but another one that passes now does not.`;

const describeHarm = ({ harmsOthers, question }: Search): string[] =>
  [...harmsOthers].map(
    ([step, titles]) =>
      `This would help ${question.title}, but is left out since it harms ${titles.join(" and ")}: ${step}`,
  );

const ONLY_REPAIR_TRIED =
  "Only the proxy's repair could be tried, on the recorded reply, since its raw output was not captured.";

/** Part of a subject's requests cannot run, though others can. */
export function refuseUnrun({ tested }: TestedSetUp): void {
  const unrun = tested.find(({ result }) => result.status === "error");
  if (unrun && tested.some(wasJudged))
    throw new ConformError(`${unrun.result.case} could not run: ${unrun.result.reason}`);
}

/** How one subject fares before and after the search for its server's cure. */
export interface Searched {
  search: Search;
  start: TestedSetUp;
  best: TestedSetUp;
  /** The changes of `best`. */
  fix?: Fix;
}

async function explainWorking({ search, start }: Searched, context: FixContext): Promise<Check> {
  const { question } = search;
  const { subject, kind, recorded } = question;
  if (recorded?.findings.length) return explainPass(search, start, context);
  refuseUnchecked(question, start);
  const findings = distinctFindings(start.tested.flatMap(({ result }) => result.findings));
  const note = kind === "case" ? findings[0]?.message : await remarkOn(search, start);
  return { subject, verdict: "works", condition: start.condition, findings, tried: [], note };
}

/** `left` are the faults that nothing has cured. */
async function explainBroken(
  { search, start, best, fix }: Searched,
  left: [Fault, ...Fault[]],
  needsNewer: boolean,
  context: FixContext,
): Promise<Pick<Check, "verdict"> & Partial<Check>> {
  // An old build may render the template wrongly too, which is then not the template's fault.
  const ofServer = needsNewer ? left.find((fault) => fault.finding?.layer === "server") : undefined;
  const { finding, message } = ofServer ?? left[0];
  const findings = left.flatMap((fault) => fault.finding ?? []);
  const needs = listUntriedChanges(findings, search.question, context.options);
  const next = needsNewer || finding?.next === undefined ? [] : [finding.next];
  const advice = [
    ...(needs?.map(describeUntried) ?? next),
    ...[...search.unrun].map(([step, reason]) => `${step} Its trial could not run: ${reason}`),
  ];
  const harm = describeHarm(search);
  const hasKnownCure = needs !== undefined || needsNewer || harm.length > 0;
  const reported = hasKnownCure ? undefined : left.find(isUpstreams);
  const isHelped = start.faults.some(({ key }) => best.faults.every((fault) => fault.key !== key));
  return {
    verdict: "broken",
    cause: message,
    partial_fix: isHelped ? fix : undefined,
    advice,
    untried: needs,
    report_commands: reported && (await writeReportCommands(reported.test, best.setUp, context)),
    note: [describePartlyBetter(search), ...harm].filter(Boolean).join(" ") || undefined,
  };
}

async function explainFailing(searched: Searched, context: FixContext): Promise<Check> {
  const { search, start, best, fix } = searched;
  const { question } = search;
  const { subject, title, recorded } = question;
  const standstill = best.faults.find(({ key }) => key === NOTHING_RAN);
  if (standstill && recorded && start.tested.every(({ result }) => result.status !== "error"))
    return checkUntried(question, `Nothing could be tried. ${standstill.message}`);
  if (standstill) throw new ConformError(`${title} could not be checked: ${standstill.message}`);
  const explainAll = ({ faults, setUp }: TestedSetUp) =>
    Promise.all(firstOfEach(faults, ({ key }) => key).map((fault) => search.explain(fault, setUp)));
  const [first, left] = [await explainAll(start), await explainAll(best)];
  const findings = distinctFindings(
    [...first, ...search.cured, ...left].flatMap(({ finding }) => finding ?? []),
  );
  const tried = [...search.inVain].filter((step) => !fix?.steps.includes(step));
  const needsNewer =
    findings.some(({ layer }) => layer === "server") && (await needsNewerServer(search, best));
  const shared = {
    subject,
    findings,
    tried,
    similar: recorded?.similar,
    needs_newer_server: needsNewer || undefined,
  };
  const [incurable, ...others] = left;
  if (incurable)
    return { ...shared, ...(await explainBroken(searched, [incurable, ...others], needsNewer, context)) };
  refuseUnchecked(question, best);
  return {
    ...shared,
    verdict: "fixable",
    condition: best.condition,
    cause: first[0]?.message,
    fix,
    note: first.some(({ test }) => test.recordedReply) ? ONLY_REPAIR_TRIED : await remarkOn(search, best),
  };
}

/** A recording that had no error works, unless its replay shows one or a cure is found for a warning. */
function judgeMildly(check: Check, recorded: Finding[]): Check {
  const { subject, tried, similar, fix, note } = check;
  const isWarning = ({ rule, severity }: Finding) =>
    severity !== "error" || propertiesOf(rule).warningIsWorthCuring;
  const isStopped = check.cause !== undefined && check.findings.length === 0;
  if (isStopped || !check.findings.every(isWarning)) return check;
  // An agent whose cache is lost is slow, but it works.
  if (fix && check.findings.some(({ rule }) => rule !== "cache-lost")) return check;
  const seen = check.findings.map((finding): Finding => ({ ...finding, severity: "warning" }));
  const findings = recorded.length > 0 ? recorded : seen;
  return { subject, verdict: "works", findings, tried, optional_fix: fix, similar, note };
}

export async function reachVerdict(searched: Searched, context: FixContext): Promise<Check> {
  const { search, start, best } = searched;
  const { kind, recorded, base } = search.question;
  const explain = start.faults.length === 0 ? explainWorking : explainFailing;
  const found = await explain(searched, context);
  const hadNoError = recorded?.findings.every(({ severity }) => severity !== "error");
  const check = recorded && hadNoError ? judgeMildly(found, recorded.findings) : found;
  const tested = [...start.tested, ...best.tested];
  return {
    ...check,
    abilities: kind === "agent" ? listAbilities(start, check.verdict === "works" ? start : best) : undefined,
    details: await listDetails(check.findings, tested, base, search.context.templateLines),
  };
}
