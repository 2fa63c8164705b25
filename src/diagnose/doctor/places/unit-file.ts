// The text of systemd's units. In a command, `%` and `$` are the manager's, and in a variable only `%` is.
import { listCommandSecrets } from "../../../cases/redaction/command-secrets.js";
import type { Variable } from "../../../engines/set-up.js";
import { withoutSecrets } from "./secret-variables.js";

export interface ServiceSettings {
  /** It takes the place of the unit's own. */
  command?: readonly string[];
  variables: readonly Variable[];
  unset: readonly string[];
}

const PLAIN_WORD = /^[\w@%+=:,./${}-]+$/;

const asEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

function quoted(word: string): string {
  if (PLAIN_WORD.test(word)) return word;
  // A lone `;` would part two commands, even inside quotes on some versions.
  return `"${word.replace(/["\\]/g, "\\$&").replace(/[^ -~\u{80}-\u{10ffff}]|^;$/gu, asEscape)}"`;
}

const withoutSpecifiers = (text: string): string => text.replaceAll("%", "%%");
const refer = (variable: string): string => `\${${variable}}`;

async function writeCommand([program = "", ...args]: readonly string[]) {
  const asData = (text: string): string => withoutSpecifiers(text).replaceAll("$", () => "$$");
  const { words, variables } = await withoutSecrets(args, { escape: asData, refer });
  // No variable is filled into the program's own path.
  return { line: [withoutSpecifiers(program), ...words].map(quoted).join(" "), variables };
}

/** `secrets` are the variables that the user has to set in `secretsFile`. Without any that it has now, the service does not start. */
export async function writeServiceLines(
  settings: ServiceSettings,
  secretsFile: string,
): Promise<{ lines: string[]; secrets: string[] }> {
  const { variables, unset } = settings;
  const command = settings.command && (await writeCommand(settings.command));
  const secrets = command?.variables ?? [];
  const assignments = variables.map(({ name, value }) => `${name}=${value}`);
  const found = await listCommandSecrets(assignments);
  const isSecret = (at: number): boolean => found.some(({ word }) => word === at);
  const required = [...secrets, ...variables.filter((_, at) => isSecret(at)).map(({ name }) => name)];
  const lines = [
    "[Service]",
    ...assignments
      .filter((_, at) => !isSecret(at))
      .map((each) => `Environment=${quoted(withoutSpecifiers(each))}`),
    ...(unset.length > 0 ? [`UnsetEnvironment=${unset.join(" ")}`] : []),
    // A variable that the unit sets already serves as well, so the file may be missing.
    ...(secrets.length > 0 ? [`EnvironmentFile=-${withoutSpecifiers(secretsFile)}`] : []),
    ...[...new Set(required)].map((name) => `ExecStartPre=test -n ${refer(name)}`),
    ...(command ? ["ExecStart=", `ExecStart=${command.line}`] : []),
  ];
  return { lines, secrets };
}
