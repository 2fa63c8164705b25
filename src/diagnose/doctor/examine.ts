// Comes to a verdict on one subject.
import { basename } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import type { Check } from "../../core/diagnosis.js";
import { flags } from "../../core/options.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { ConformError } from "../../util/errors.js";
import { shellQuoted } from "../../util/text.js";
import { carriesCall, type Fault, onceEach, wasJudged } from "./faults.js";
import { type FixContext, writeFix } from "./fix.js";
import { saveInFolder } from "./fix-folder.js";
import type { Inquiry } from "./inquiry.js";
import type { Attempt, Search } from "./search.js";
import { isLive, type SetUp, servedTemplate } from "./set-up.js";

/** A replay can show only these layers to be innocent. */
const CURED_BY_A_BUILD = ["server", "unknown"];

const firstOfEach = (faults: Fault[]): Fault[] =>
  faults.filter((fault, index) => faults.findIndex(({ key }) => key === fault.key) === index);

/** A case that the doctor made is saved, with its template, for the commands to take. */
function listReportCommands(
  { probe: { data, origin } }: Fault,
  setUp: SetUp,
  { folder }: FixContext,
): string[] {
  const text = servedTemplate(setUp);
  function save(): string {
    const template = text && basename(saveInFolder(folder, "template", ".jinja", text));
    const { parsing } = splitServerArgs(setUp.args);
    return saveInFolder(
      folder,
      data.id,
      ".yaml",
      caseToYaml({ ...data, template, server_args: parsing.length > 0 ? parsing : undefined }),
    );
  }
  const target = flags({ [isLive(setUp) ? "server" : "llama-server"]: setUp.server.location });
  const source = [origin?.file ?? save(), ...flags({ exchange: origin?.exchange })];
  const small = `${folder}/${data.id.replace(/[^\p{L}\p{N}_.-]+/gu, "-")}.min.yaml`;
  const commands = [
    ["conform", "minimize", ...source, ...target, "--out", small],
    ["conform", "export", small, ...target, "--redact"],
  ];
  return commands.map((words) => words.map(shellQuoted).join(" "));
}

function untried({ subject, recorded }: Inquiry, note: string): Check {
  const { findings = [], similar } = recorded ?? {};
  const next = findings.flatMap((finding) => finding.next ?? []);
  return {
    subject,
    verdict: "broken",
    findings,
    cause: findings[0]?.message,
    tried: [],
    advice: next,
    similar,
    note,
  };
}

/** Why a recorded failure cannot be shown on this set-up, if it cannot. */
async function findObstacle(inquiry: Inquiry): Promise<string | undefined> {
  const { base, recorded } = inquiry;
  if (!recorded) return undefined;
  if (base.template === undefined && !isLive(base))
    return "Nothing was tried, since the recording holds no template. Give it with --template, or your server's command line after --.";
  const { required } = await inquiry.listProbes({ ...base, template: undefined });
  if (required.length === 0) return "Nothing was tried, since its request cannot be sent again.";
  if (isLive(base)) return undefined;
  if (required.every(({ data }) => data.needs_output))
    return "Nothing was tried, since its raw output was not captured. Record it again with conform record -- llama-server ARGS.";
  const isOverflow = recorded.findings.some(({ rule }) => rule === "context-overflow");
  const isUncounted = isOverflow && required.every(({ neededTokens }) => neededTokens === undefined);
  return isUncounted ? "Nothing was tried, since the size of that server's context is not known." : undefined;
}

/** A recorded failure that passes on the given server. */
async function explainPass(inquiry: Inquiry, start: Attempt, context: FixContext): Promise<Check> {
  const { subject, base, recorded } = inquiry;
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
  if (base.server.build?.isBuild(build) || !findings.every(({ layer }) => CURED_BY_A_BUILD.includes(layer)))
    return untried(
      inquiry,
      "The fault did not show when the request was sent again, so no cure could be tried.",
    );
  const change = { step: `Run ${base.server.label}, on which it passes.`, server: base.server };
  const fix = await writeFix(inquiry, { ...start, changes: [change] }, context);
  return { subject, verdict: "fixable", findings, cause: findings[0]?.message, fix, tried: [], similar };
}

/** Green means checked: an agent works only if a call has been seen to get through. */
function refuseUnchecked({ kind, title, base }: Inquiry, { trials }: Attempt): void {
  if (kind !== "agent" || trials.some(carriesCall)) return;
  const why = isLive(base)
    ? "the model made none"
    : "the template does not show how its model writes one. Try the real model, with --server";
  throw new ConformError(
    `cannot tell whether ${title} works: its requests pass, but no call was checked, since ${why}`,
  );
}

export async function examine(search: Search, context: FixContext): Promise<Check> {
  const { inquiry } = search;
  const { subject, title, recorded } = inquiry;
  const obstacle = await findObstacle(inquiry);
  if (obstacle) return untried(inquiry, obstacle);

  search.onStep(`Checking ${title} on ${inquiry.base.server.label}`);
  const start = await search.attempt([]);
  const unrun = start.trials.find(({ result }) => result.status === "error");
  if (unrun) throw new ConformError(`${unrun.result.case} could not run: ${unrun.result.reason}`);
  if (start.faults.length === 0 && !start.trials.some(wasJudged)) {
    const reason = start.trials[0]?.result.reason;
    if (recorded) return untried(inquiry, `Nothing could be tried. ${reason}`);
    throw new ConformError(`${title} could not be checked. ${reason}`);
  }
  if (start.faults.length === 0) {
    if (recorded) return explainPass(inquiry, start, context);
    refuseUnchecked(inquiry, start);
    return {
      subject,
      verdict: "works",
      findings: onceEach(start.trials.flatMap(({ result }) => result.findings)),
      tried: [],
    };
  }

  const best = await search.findBest(start);
  const explainAll = ({ faults, setUp }: Attempt) =>
    Promise.all(firstOfEach(faults).map((fault) => search.explain(fault, setUp)));
  const [first, left] = [await explainAll(start), await explainAll(best)];
  const findings = onceEach([...first, ...search.cured, ...left].flatMap(({ finding }) => finding ?? []));
  const fix = best.changes.length > 0 ? await writeFix(inquiry, best, context) : undefined;
  const tried = [...search.inVain].filter((step) => !fix?.steps.includes(step));
  const shared = { subject, findings, tried, similar: recorded?.similar };
  const [incurable] = left;
  if (!incurable) {
    refuseUnchecked(inquiry, best);
    return { ...shared, verdict: "fixable", cause: first[0]?.message, fix };
  }
  const advice = incurable.finding?.next === undefined ? [] : [incurable.finding.next];
  const report_commands = incurable.finding && listReportCommands(incurable, best.setUp, context);
  return {
    ...shared,
    verdict: "broken",
    cause: incurable.message,
    partial_fix: fix,
    advice,
    report_commands,
  };
}
