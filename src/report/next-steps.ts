// A run that names no server is green, and says nothing of the user's. Every output then says so, and what to do.
import type { Column } from "../core/result.js";
import { isText, type Shell, type Word, withHomeFolder } from "../util/shells/command.js";
import { writeCommand } from "../util/shells/write.js";

export const ONLY_OWN_PARSERS = "Only conform's own parsers ran";
export const NO_SERVER_TESTED = "No server, model or agent of yours was tested.";

const NEXT_STEPS = [
  { purpose: "See a real fault explained, with no server", args: "view --demo" },
  { purpose: "Find out whether your agent works", args: "doctor -- llama-server -m model.gguf" },
  { purpose: "Record a failure as it happens", args: "record -- llama-server -m model.gguf" },
];

/** How the user starts conform. */
interface Starting {
  shell?: Shell;
  program?: string[];
}

const toPortable = (word: Word): Word =>
  [word].flat().flatMap((part) => (isText(part) ? withHomeFolder(part) : part));

export const writeOwnCommand = (args: Word[], { shell = "posix", program = ["conform"] }: Starting): string =>
  writeCommand(shell, { words: [...program, ...args].map(toPortable) });

export const listNextSteps = (starting: Starting): { purpose: string; command: string }[] =>
  NEXT_STEPS.map(({ purpose, args }) => ({ purpose, command: writeOwnCommand(args.split(" "), starting) }));

/** `used` are the labels of the columns that have results. A user may give a server the label `reference` too. */
export function ranOnlyOwnParsers(columns: readonly Column[], used: readonly string[]): boolean {
  const isUsersLabel = columns.some(({ args }) => args.some((word) => word.startsWith("reference=")));
  return used.length === 1 && used[0] === "reference" && !isUsersLabel;
}
