// Finds the line of a template that loses or refuses something, by forcing one condition at a time.
import { setImmediate as letOthersRun } from "node:timers/promises";
import { missingDefinitions } from "../../assert/audit/definitions.js";
import type { Gap } from "../../assert/audit/gap.js";
import { missingInstructions } from "../../assert/audit/instructions.js";
import { missingTurns } from "../../assert/audit/past-turns.js";
import type { Finding } from "../../core/result.js";
import { localRenderer } from "../../oracle/local-renderer.js";
import { asArray, asObject, type JsonObject, stringifyJson } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import { alphanumeric } from "../../util/text.js";
import {
  type Condition,
  lineAt,
  listConditions,
  listRefusals,
  type TemplateLine,
  withCondition,
} from "./template-line/conditions.js";
import { HEALTHY_PROBES, type Probe, probeOfMessages, probeOfTools } from "./template-line/probes.js";

export interface FaultyLine extends TemplateLine {
  /** The template with that line changed, so that the lost part appears and healthy requests render as before. */
  mend?: { template: string; condition: string };
}

function render(template: string, { request }: Probe): string | undefined {
  const rendered = localRenderer(template)(request);
  return "text" in rendered ? rendered.text : undefined;
}

function listGaps({ tools, history }: Probe, prompt: string): Gap[] {
  const normalized = alphanumeric(prompt);
  return [
    ...missingDefinitions(tools, history, prompt, normalized),
    ...missingInstructions(history, normalized),
    ...missingTurns(history, prompt, normalized),
  ];
}

const identify = ({ code, params }: Pick<Finding, "code" | "params">): string =>
  stringifyJson([code, params]);

function chooseProbe({ evidence }: Finding, request: JsonObject): Probe {
  const [, ofTools, index] = /^request\.(tools)(?:\[(\d+)\])?/.exec(evidence.quotes?.[0]?.in ?? "") ?? [];
  if (!ofTools) return probeOfMessages(request);
  return probeOfTools([asObject(asArray(request.tools)[Number(index ?? 0)])]);
}

/** The narrowest first. A filter on names that hides a schema can go on hiding all that is no schema. */
const listReplacements = ({ text, loopValue }: Condition, forced: string): string[] =>
  forced === "true" && loopValue ? [`(${text}) or ${loopValue} is mapping`, forced] : [forced];

async function findLosingLine(template: string, lost: string, probe: Probe): Promise<FaultyLine | undefined> {
  const prompt = render(template, probe);
  const gaps = prompt === undefined ? [] : listGaps(probe, prompt).map(({ fault }) => identify(fault));
  // Where our renderer does not lose it too, it shows nothing about the server's.
  if (prompt === undefined || !gaps.includes(lost)) return undefined;
  const healthy = HEALTHY_PROBES.map((each) => render(template, each));
  if (healthy.every((text) => text === undefined)) return undefined;

  function showsLostPart(changed: string): boolean {
    const text = render(changed, probe);
    if (text === undefined || text === prompt) return false;
    // A slight gap may show only once a grave one is gone.
    return listGaps(probe, text).every(
      ({ fault, grave }) => identify(fault) !== lost && (!grave || gaps.includes(identify(fault))),
    );
  }
  const keepsHealthy = (changed: string): boolean =>
    HEALTHY_PROBES.every((each, at) => healthy[at] === undefined || render(changed, each) === healthy[at]);

  for (const condition of listConditions(template)) {
    await letOthersRun();
    const replacement = ["true", "false"]
      .filter((forced) => showsLostPart(withCondition(template, condition, forced)))
      .flatMap((forced) => listReplacements(condition, forced))
      .find((each) => {
        const changed = withCondition(template, condition, each);
        return showsLostPart(changed) && keepsHealthy(changed);
      });
    if (replacement === undefined) continue;
    const mend = { template: withCondition(template, condition, replacement), condition: replacement };
    return { ...lineAt(template, condition.start), mend };
  }
  return undefined;
}

/** The server quotes the template's own message. Where two lines have it, neither is named. */
function findRefusingLine(template: string, { params, evidence }: Finding): FaultyLine | undefined {
  const said = alphanumeric(String(params?.text ?? evidence.quotes?.[0]?.text));
  const [only, ...others] = listRefusals(template).filter(({ words }) => {
    const opening = alphanumeric(words).slice(0, 60);
    return opening !== "" && said.includes(opening);
  });
  return only && others.length === 0 ? lineAt(template, only.start) : undefined;
}

/** Agents meet the same faults, so each is searched for once. */
export class TemplateLines {
  readonly #found = new Map<string, Promise<FaultyLine | undefined>>();

  /** `request` is in the shape of the chat API. */
  async find(template: string, finding: Finding, request: JsonObject): Promise<FaultyLine | undefined> {
    const { rule, layer, params, fingerprint } = finding;
    if (params?.kind === "template-refusal") return findRefusingLine(template, finding);
    if (rule !== "prompt-mismatch" || layer !== "template") return undefined;
    const key = `${fingerprint}\n${template}`;
    return remember(this.#found, key, () =>
      findLosingLine(template, identify(finding), chooseProbe(finding, request)),
    );
  }
}
