// Commands and steps as the doctor prints them. They hold no secret, and refuse to start without those that they need.

import { hideSecrets, listCommandSecrets } from "../../cases/redaction/command-secrets.js";
import { withPortableHome } from "../../cases/redaction/own-paths.js";
import type { Instruction } from "../../core/instructions.js";
import type { Step } from "../../engines/places.js";
import type { Variable } from "../../engines/set-up.js";
import type { Word } from "../../util/shells/command.js";
import { userShell } from "../../util/shells/user-shell.js";
import { listSecrets, writeArguments, writeCommand } from "../../util/shells/write.js";
import type { DiagnosisMasker } from "./masking.js";
import { withOwnProgram } from "./own-program.js";

interface PrintedCommand {
  line: string;
  /** What the user must do before it runs. */
  caveats: string[];
}

const showWords = async (words: readonly string[], redact: boolean): Promise<readonly Word[]> =>
  redact ? hideSecrets(words) : words;

/** A secret stays in the environment from which it came. */
async function showVariable({ name, value }: Variable, redact: boolean) {
  const isSecret = (await listCommandSecrets([`${name}=${value}`])).length > 0;
  return { name, value: isSecret ? [{ secret: name }] : (await showWords([value], redact)).flat() };
}

export const askForSecret = (name: string): string =>
  `First set ${name} to the secret that stood in its place.`;

export async function printCommand(
  variables: readonly Variable[],
  words: readonly string[],
  redact = true,
): Promise<PrintedCommand> {
  const command = {
    variables: await Promise.all(variables.map((variable) => showVariable(variable, redact))),
    words: await showWords(withOwnProgram(words), redact),
  };
  const caveats = listSecrets({ words: command.words }).map(askForSecret);
  return { line: writeCommand(userShell(), command), caveats };
}

/** Words that the user adds to a command of their own. */
const printArguments = async (words: readonly string[], redact: boolean): Promise<string> =>
  writeArguments(userShell(), await showWords(withOwnProgram(words), redact));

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
