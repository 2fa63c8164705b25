// What a live server needs that only its owner can give it. None of this can be tried from outside.
import type { UntriedChange } from "../../../core/diagnosis.js";
import type { Finding } from "../../../core/result.js";
import { chooseContextSize } from "../context-size.js";
import { writeDoctorCommand } from "../finding/wording.js";
import type { DoctorOptions } from "../options.js";
import type { Question } from "../question.js";
import { spellNumber } from "../room-to-work.js";
import { isLive } from "../set-up.js";

type Need = Omit<UntriedChange, "check_command">;

const TEMPLATE_REMEDIES = ["replace-template", "accept-request"];

function askForContext(finding: Finding, trained = Infinity): Need {
  const size = chooseContextSize(finding, trained);
  if (size <= Number(finding.params?.contextSize))
    return {
      need: "replace-model",
      step: `Use a model that was trained for more than ${spellNumber(trained)} tokens.`,
    };
  const step = `Give each request a context of ${size} tokens. ${finding.next ?? ""}`.trim();
  return { need: "raise-context", context_size: size, step };
}

function findNeed(finding: Finding, trainedContext: number | undefined): Need[] {
  const { code, remedies = [], next: step = "" } = finding;
  if (code === "too-small") return [askForContext(finding, trainedContext)];
  if (remedies.some((remedy) => remedy.code === "enable-tools")) return [{ need: "enable-tools", step }];
  return remedies.some((remedy) => TEMPLATE_REMEDIES.includes(remedy.code))
    ? [{ need: "replace-template", step }]
    : [];
}

/** One change for each need, among the faults that nothing has cured. Undefined if there is none. */
export function listUntriedChanges(
  findings: readonly Finding[],
  { kind, subject, base }: Question,
  { client = [], listen, addressOnly }: DoctorOptions,
): UntriedChange[] | undefined {
  const { running } = base.server;
  if (kind !== "agent" || !isLive(base) || !running) return undefined;
  const { server, model } = running;
  const wasHeard = listen && !client.includes(subject);
  const check_command = [
    writeDoctorCommand(server.url, server.ignoresModelName ? undefined : model.id, wasHeard ? [] : [subject]),
    ...(wasHeard ? ["--listen"] : []),
    ...(addressOnly ? ["--address-only"] : []),
  ].join(" ");
  const needs = findings.flatMap((finding) => findNeed(finding, model.trainedContext));
  const firstOfEach = needs.filter(({ need }, at) => needs.findIndex((other) => other.need === need) === at);
  return needs.length > 0 ? firstOfEach.map((need) => ({ ...need, check_command })) : undefined;
}

export const describeUntried = ({ step, check_command }: UntriedChange): string =>
  `${step} Then check it with: ${check_command}`;
