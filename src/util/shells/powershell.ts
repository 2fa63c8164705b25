// One line for both Windows PowerShell 5.1 and PowerShell 7.
import { isText, type Part, type ShellSyntax } from "./command.js";

/** Others would be read as a number, a list, or a parameter with a value. A script's bare `--` is dropped. */
const PLAIN = /^(?:--?[a-z][\w-]*|[1-9]\d{0,8}|(?:[a-z_/\\]|\.+[\\/])[\w./\\:=-]*)$/i;
const SINGLE_QUOTES = /['‘’‚‛]/g;
const ACTIVE_IN_DOUBLE_QUOTES = /["“”„`$]/g;
const CONTROL = /\p{Cc}/gu;

function writePart(part: Part): string {
  if (!isText(part)) return "secret" in part ? `\${env:${part.secret}}` : `\${HOME}`;
  return part
    .replace(ACTIVE_IN_DOUBLE_QUOTES, "`$&")
    .replace(CONTROL, (control) => `$([char]${control.charCodeAt(0)})`);
}

export function powershellString(parts: readonly Part[]): string {
  const isLiteral = parts.every((part) => isText(part) && !part.match(CONTROL));
  return isLiteral
    ? `'${parts.join("").replace(SINGLE_QUOTES, "$&$&")}'`
    : `"${parts.map(writePart).join("")}"`;
}

const writeWord = (parts: readonly Part[]): string =>
  parts.every(isText) && PLAIN.test(parts.join("")) ? parts.join("") : powershellString(parts);

const writeArguments = (words: readonly Part[][]): string => words.map(writeWord).join(" ");

/** Before 7.3, PowerShell drops an empty argument, and hands a program its double quotes unescaped. */
const dependsOnVersion = (parts: readonly Part[]): boolean =>
  parts.length === 0 || parts.some((part) => isText(part) && part.includes('"'));

const forLegacyPassing = (parts: readonly Part[]): Part[] =>
  parts.length === 0
    ? ['""']
    : parts.map((part) => (isText(part) ? part.replace(/(\\*)"/g, '$1$1\\"') : part));

function writeCall(words: readonly Part[][]): string {
  const line = writeArguments(words);
  return /^['"]/.test(line) ? `& ${line}` : line;
}

export const powershell: ShellSyntax = {
  writeArguments,
  writeCommand: ({ variables, words }, secrets) =>
    [
      ...secrets.map((name) => `if (-not $env:${name}) { throw 'Set ${name} first.' }`),
      ...variables.map(({ name, value }) => `$env:${name} = ${powershellString(value)}`),
      words.some(dependsOnVersion)
        ? `& { $PSNativeCommandArgumentPassing = 'Legacy'; ${writeCall(words.map(forLegacyPassing))} }`
        : writeCall(words),
    ].join("; "),
  // 5.1 has no `&&`.
  separator: "; if (-not $?) { throw 'A step failed.' }; ",
};
