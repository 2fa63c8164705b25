// What a live server needs that only its owner can give it. None of this can be tried from outside.

import type { UntriedChange } from "../../../core/diagnosis.js";
import type { Finding } from "../../../core/result.js";
import type { ChosenServer } from "../../../engines/running.js";
import { spellNumber } from "../../../replay/room-to-work.js";
import { chooseContextSize } from "../context-size.js";
import { firstOfEach } from "../faults.js";
import { writeDoctorCommand } from "../finding/wording.js";
import type { DoctorOptions } from "../options.js";
import type { Question } from "../question.js";
import { isLive } from "../set-up.js";

type Need = Omit<UntriedChange, "check_command">;

const TEMPLATE_REMEDIES = ["replace-template", "accept-request"];

function nameSetting({ server }: ChosenServer, size: number): string {
  const { args: [flag] = [], params } = server.engine.traits.advice["raise-context"] ?? {};
  if (flag) return `, with ${flag} ${size}`;
  if (params?.variable) return `, with ${params.variable}=${size} unless the model sets its own`;
  return server.role === "gateway" ? `, on the server behind ${server.title}` : "";
}

function askForContext(finding: Finding, running: ChosenServer): Need {
  const size = chooseContextSize(finding, running.model.trainedContext);
  const now = finding.params?.contextSize;
  if (typeof now === "number" && size <= now)
    return {
      need: "replace-model",
      step: `Use a model that was trained for more than ${spellNumber(size)} tokens.`,
    };
  const inPlace = typeof now === "number" ? ` in place of ${spellNumber(now)}` : "";
  const step = `Give each request a context of ${spellNumber(size)} tokens${inPlace}${nameSetting(running, size)}.`;
  return { need: "raise-context", context_size: size, step };
}

function findNeed(finding: Finding, running: ChosenServer): Need[] {
  const { code, remedies = [], next: step = "" } = finding;
  if (code === "too-small") return [askForContext(finding, running)];
  if (remedies.some((remedy) => remedy.code === "enable-tools")) return [{ need: "enable-tools", step }];
  return remedies.some((remedy) => TEMPLATE_REMEDIES.includes(remedy.code))
    ? [{ need: "replace-template", step }]
    : [];
}

/** One change for each need, among the faults that nothing has cured. Undefined if there is none. */
export function listUntriedChanges(
  findings: readonly Finding[],
  { kind, base }: Question,
  options: DoctorOptions,
): UntriedChange[] | undefined {
  const { running } = base.server;
  if (kind !== "agent" || !isLive(base) || !running) return undefined;
  const { server, model } = running;
  const named = server.ignoresModelName ? undefined : model.id;
  const check_command = writeDoctorCommand(server.url, { ...options, model: named });
  const needs = findings.flatMap((finding) => findNeed(finding, running));
  const changes = firstOfEach(needs, ({ need }) => need).map((need) => ({ ...need, check_command }));
  return changes.length > 0 ? changes : undefined;
}

/** The last one is followed by the command that checks them all. */
export const describeUntried = (
  { step, check_command }: UntriedChange,
  at: number,
  all: UntriedChange[],
): string => (at === all.length - 1 ? `${step} Then check it with: ${check_command}` : step);
