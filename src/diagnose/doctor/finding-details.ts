// How far a fault reaches, and where in the template it lies.
import type { FindingDetail } from "../../core/diagnosis.js";
import { declaredTools } from "../../core/request.js";
import { type Finding, fingerprintOf, type Result } from "../../core/result.js";
import { describeReach } from "../../report/diagnosis-words.js";
import { asArray } from "../../util/json.js";
import { clip } from "../../util/text.js";
import { listLosses } from "./faults.js";
import type { TestedRequest } from "./request-runner.js";
import { isLive, type SetUp } from "./set-up.js";
import type { TemplateLines } from "./template-line.js";

const LOSSES_OF_ONE_TOOL = ["tool-missing", "parameter-missing", "description-missing"];
/** Some templates are written on a single line. */
const MAX_LINE_LENGTH = 200;

/** Undefined for a fault that is not confined to one tool's definition. */
export function findTouchedTool(
  { rule, code = "", params }: Finding,
  { detail }: Result,
): { name: string; stopsCalls: boolean } | undefined {
  if (rule !== "prompt-mismatch" || !LOSSES_OF_ONE_TOOL.includes(code) || !detail) return undefined;
  const lost = String(params?.name);
  const tool = declaredTools(detail.request).find(({ name }) => `${lost}.`.startsWith(`${name}.`));
  if (!tool) return undefined;
  const isRequired = asArray(tool.parameters.required).includes(lost.slice(tool.name.length + 1));
  return {
    name: tool.name,
    stopsCalls: code === "tool-missing" || (code === "parameter-missing" && isRequired),
  };
}

/** Each says why it is no reason to fail, where it touches only one tool. */
export function describeSmallLosses(result: Result): string[] {
  const warnings = listLosses(result).filter(({ severity }) => severity === "warning");
  return warnings.map((finding) => {
    const tool = findTouchedTool(finding, result);
    const reach = tool && describeReach(finding, { tools: [tool.name], stops_calls: tool.stopsCalls });
    return reach ? `${finding.message} ${reach}` : finding.message;
  });
}

/** An engine that takes no template may render with one of its own, or with code. */
function findRenderedTemplate(setUp: SetUp): string | undefined {
  const { abilities, running } = setUp.server;
  if (isLive(setUp)) return running?.model.template;
  return abilities.templateFlag ? setUp.template : undefined;
}

/** `tested` are the requests in which the findings may have shown. */
export async function listDetails(
  findings: readonly Finding[],
  tested: readonly TestedRequest[],
  setUp: SetUp,
  lines: TemplateLines,
): Promise<FindingDetail[] | undefined> {
  const rendered = findRenderedTemplate(setUp);
  const details: FindingDetail[] = [];
  for (const finding of findings) {
    const fingerprint = fingerprintOf(finding);
    const isSame = (other: Finding): boolean => fingerprintOf(other) === fingerprint;
    const result = tested.find((ran) => ran.result.findings.some(isSame))?.result;
    const shown = result?.findings.find(isSame);
    if (!result?.detail || !shown) continue;
    const tool = findTouchedTool(shown, result);
    const line =
      rendered === undefined ? undefined : await lines.find(rendered, shown, result.detail.request);
    if (!tool && !line) continue;
    details.push({
      fingerprint,
      tools: tool && [tool.name],
      stops_calls: tool?.stopsCalls,
      template_line: line && { number: line.number, text: clip(line.text, MAX_LINE_LENGTH) },
    });
  }
  return details.length > 0 ? details : undefined;
}
