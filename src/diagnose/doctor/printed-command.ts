// A command as the doctor prints it. It holds no secret, and refuses to start without the secrets that it needs.
import { hideSecrets, listCommandSecrets } from "../../cases/redaction/command-secrets.js";
import type { Variable } from "../../engines/set-up.js";
import type { Word } from "../../util/shells/command.js";
import { userShell } from "../../util/shells/user-shell.js";
import { listSecrets, writeArguments, writeCommand } from "../../util/shells/write.js";

export interface PrintedCommand {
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

export async function printCommand(
  variables: readonly Variable[],
  words: readonly string[],
  redact = true,
): Promise<PrintedCommand> {
  const command = {
    variables: await Promise.all(variables.map((variable) => showVariable(variable, redact))),
    words: await showWords(words, redact),
  };
  const needed = listSecrets({ words: command.words });
  return {
    line: writeCommand(userShell(), command),
    caveats: needed.map((name) => `First set ${name} to the secret that stood in its place.`),
  };
}

/** Words that the user adds to a command of their own. */
export const printArguments = async (words: readonly string[], redact: boolean): Promise<string> =>
  writeArguments(userShell(), await showWords(words, redact));
