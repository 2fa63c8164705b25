// Steps as the doctor shows them, with no secret and no home folder in them.
import { withPortableHome } from "../../../cases/redaction/own-paths.js";
import type { Instruction } from "../../../core/instructions.js";
import type { Step } from "../../../engines/places.js";
import type { DiagnosisMasker } from "../masking.js";
import { printArguments, printCommand } from "../printed-command.js";

async function printStep(step: Step, masker: DiagnosisMasker): Promise<Instruction> {
  const { text, file, excerpt, words, commands = [] } = step;
  const show = (shown: string): string => (masker.isOn ? masker.maskText(withPortableHome(shown)) : shown);
  const printed = await Promise.all(
    commands.map((each) => printCommand(each.variables ?? [], each.words, masker.isOn)),
  );
  return {
    text: [...new Set(printed.flatMap(({ caveats }) => caveats)), show(text)].join(" "),
    file: file && show(file),
    excerpt: words ? await printArguments(words, masker.isOn) : excerpt && show(excerpt),
    commands: printed.length > 0 ? printed.map(({ line }) => line) : undefined,
  };
}

export const printSteps = (steps: readonly Step[], masker: DiagnosisMasker): Promise<Instruction[]> =>
  Promise.all(steps.map((step) => printStep(step, masker)));
