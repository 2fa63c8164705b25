// Writes what a live server needs for the place where it is set up. None of it could be tried from outside.
import type { Check, UntriedChange } from "../../../core/diagnosis.js";
import type { Step } from "../../../engines/places.js";
import type { FixContext } from "../fix.js";
import { describeUntried } from "../outside/untried.js";
import { printSteps } from "../printed-command.js";
import { isLive, type SetUp } from "../set-up.js";
import { writeCheckCommand } from "./check-command.js";
import { openFixFiles } from "./fix-files.js";
import { isEdit, openPlace, type PlaceContext, writeStart } from "./start.js";

async function writeNeed(
  { need, context_size: contextSize }: UntriedChange,
  context: PlaceContext,
): Promise<Step[]> {
  const { running, support, files, container } = context;
  const args = container?.args ?? running.process?.words ?? running.model.reportedCommand ?? [];
  const {
    steps = [],
    modelSettings,
    ...proposed
  } = (await support.propose?.({ need, contextSize, args }, running)) ?? {};
  const edit = { add: [], drop: [], variables: {}, contextSize, ...proposed };
  const ofModel =
    modelSettings &&
    support.writeModel?.(modelSettings, { model: running.model.id, running, container }, files);
  return [...steps, ...(ofModel ?? []), ...(isEdit(edit) ? await writeStart(edit, context) : [])];
}

/** The check, with instructions for each change that was not tried. `setUp` is the user's own. */
export async function placeUntried(
  check: Check,
  setUp: SetUp,
  { folder, masker, options }: FixContext,
): Promise<Check> {
  const { running } = setUp.server;
  if (!running || !isLive(setUp) || check.verdict !== "broken") return check;
  const context = await openPlace(running, openFixFiles(folder, masker));
  const untried: UntriedChange[] = [];
  for (const change of check.untried ?? []) {
    const steps = await writeNeed(change, context);
    untried.push(steps.length > 0 ? { ...change, instructions: await printSteps(steps, masker) } : change);
  }
  const suggestion = await context.support.suggest?.(check.findings, running, context.files);
  if (!suggestion) return untried.length > 0 ? { ...check, untried } : check;
  const setting: UntriedChange = {
    need: "change-setting",
    step: suggestion.summary,
    instructions: await printSteps(suggestion.steps, masker),
    check_command: writeCheckCommand(setUp, setUp, [check.subject], options) ?? "",
  };
  const all = [...untried, setting];
  // A setting of the user's is nothing to report.
  return { ...check, untried: all, advice: all.map(describeUntried), report_commands: undefined };
}
