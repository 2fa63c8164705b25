// A command as the doctor prints it. It holds no secret, and refuses to start without the secrets that it needs.
import { listCommandSecrets, showCommand } from "../../cases/redaction/command-secrets.js";
import type { Variable } from "../../engines/set-up.js";
import { shellQuoted } from "../../util/text.js";

export interface PrintedCommand {
  line: string;
  /** What the user must do before it runs. */
  caveats: string[];
}

async function printWords(words: readonly string[], redact: boolean) {
  return redact ? showCommand(words) : { line: words.map(shellQuoted).join(" "), variables: [] };
}

/** A secret stays in the environment from which it came. */
async function printVariable({ name, value }: Variable, redact: boolean): Promise<string> {
  const isSecret = (await listCommandSecrets([`${name}=${value}`])).length > 0;
  return isSecret ? `${name}="\${${name}:?}"` : `${name}=${(await printWords([value], redact)).line}`;
}

export async function printCommand(
  variables: readonly Variable[],
  words: readonly string[],
  redact = true,
): Promise<PrintedCommand> {
  const assignments = await Promise.all(variables.map((variable) => printVariable(variable, redact)));
  const printed = await printWords(words, redact);
  return {
    line: [...assignments, printed.line].join(" "),
    caveats: printed.variables.map((name) => `First set ${name} to the secret that stood in its place.`),
  };
}
