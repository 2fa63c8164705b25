// Changes one model's `cmd` in the text of llama-swap's configuration. All else stays as the user wrote it.
import { CST, isScalar, parseDocument } from "yaml";
import { windowsQuoted } from "../../../util/shells/windows-argument.js";
import { shellQuoted } from "../../../util/text.js";
import type { StartEdit } from "../../places.js";
import { llamaFlags } from "../flags.js";
import { isForWindows } from "../server/deployment.js";

/** A comment line, or a word with its quotes. The gaps between them are kept. */
const WORD = /^[ \t]*#.*|(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gm;
/** llama-swap fills in macros, and reads its command line by line, before it looks at any quote. */
const UNQUOTABLE = /\$\{|[\r\n]/;
const MACRO = /^\$\{[^}]*\}$/;

const quotingFor = (command: string) =>
  isForWindows(command) || process.platform === "win32" ? windowsQuoted : shellQuoted;

interface WrittenFlag {
  name: string;
  start: number;
  end: number;
}

function listWrittenFlags(command: string): WrittenFlag[] {
  const words = [...command.matchAll(WORD)].filter(([word]) => !/^\s*#/.test(word));
  let taken = 0;
  return llamaFlags.list(words.map(([word]) => word)).map((flag) => {
    const own = words.slice(taken, taken + flag.words.length);
    taken += own.length;
    // A macro after a flag's value holds other flags.
    const macroAt = own.findIndex(([word], at) => at > 1 && MACRO.test(word));
    const last = own.at(macroAt < 0 ? -1 : macroAt - 1);
    return { name: flag.name, start: own[0]?.index ?? 0, end: (last?.index ?? 0) + (last?.[0].length ?? 0) };
  });
}

/** Undefined where a flag that has to go stands in a macro. One that is added comes last, and so wins over a macro's. */
function editCommand(command: string, { add, drop }: StartEdit): string | undefined {
  const written = listWrittenFlags(command);
  if (!drop.every((name) => written.some((flag) => flag.name === name))) return undefined;
  const added = llamaFlags.list(add);
  const gone = [...drop, ...added.map(({ name }) => name)];
  let kept = command;
  for (const { start, end } of written.filter(({ name }) => gone.includes(name)).reverse())
    kept = kept.slice(0, start).replace(/[ \t]+$/, "") + kept.slice(end);
  const isInLines = command.trim().includes("\n");
  const lines = kept.split("\n").filter((line) => !/^\s*\\?$/.test(line));
  const rest = added.map(({ words }) => words.map(quotingFor(command)).join(" "));
  return (
    [...lines.map((line) => (command.includes(line) ? line : line.trim())), ...rest].join(
      isInLines ? "\n" : " ",
    ) + (command.endsWith("\n") ? "\n" : "")
  );
}

/** The proxy takes the port that llama-swap has given the server. Undefined where a macro names that. */
function withProxy(command: string, { proxy }: StartEdit): string | undefined {
  if (!proxy) return command;
  const port = listWrittenFlags(command).findLast(({ name }) => name === "--port");
  if (!port) return undefined;
  const inFront = [
    ...proxy.words.map(quotingFor(command)),
    command.slice(port.start, port.end).replace(/\s*\\$/, ""),
    "--",
  ].join(" ");
  return inFront + (command.trim().includes("\n") ? "\n" : " ") + command;
}

/** Undefined where the change cannot be made in that `cmd` alone. */
export function editSwapConfig(text: string, model: string, edit: StartEdit): string | undefined {
  if ([...edit.add, ...(edit.proxy?.words ?? [])].some((word) => UNQUOTABLE.test(word))) return undefined;
  const document = parseDocument(text, { keepSourceTokens: true });
  const node = document.getIn(["models", model, "cmd"], true);
  // Other models may share a value that has an anchor.
  if (document.errors.length > 0 || !isScalar(node) || node.anchor || !node.range || !node.srcToken)
    return undefined;
  const flagged = editCommand(String(node.value), edit);
  const command = flagged && withProxy(flagged, edit);
  if (command === undefined) return undefined;
  const token = node.srcToken;
  const end = token.offset + CST.stringify(token).length;
  const start = token.offset;
  CST.setScalarValue(token, command, { afterKey: true });
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const edited = text.slice(0, start) + CST.stringify(token).replace(/\r?\n/g, lineEnd) + text.slice(end);
  return parseDocument(edited).getIn(["models", model, "cmd"]) === command ? edited : undefined;
}
