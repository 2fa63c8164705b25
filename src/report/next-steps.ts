// A run that names no server is green, and says nothing of the user's. Every output then says so, and what to do.
import type { Column } from "../core/result.js";
import type { Shell } from "../util/shells/command.js";
import { writeCommand } from "../util/shells/write.js";

export const ONLY_OWN_PARSERS = "Only conform's own parsers ran";
export const NO_SERVER_TESTED = "No server, model or agent of yours was tested.";

const A_SERVER = ["--", "llama-server", "-m", "model.gguf"];

const NEXT_STEPS = [
  { purpose: "See a real fault explained, with no server", words: ["conform", "view", "--demo"] },
  { purpose: "Find out whether your agent works", words: ["conform", "doctor", ...A_SERVER] },
  { purpose: "Record a failure as it happens", words: ["conform", "record", ...A_SERVER] },
];

export const listNextSteps = (shell: Shell = "posix") =>
  NEXT_STEPS.map(({ purpose, words }) => ({ purpose, command: writeCommand(shell, { words }) }));

/** `used` are the labels of the columns that have results. A user may give a server the label `reference` too. */
export function ranOnlyOwnParsers(columns: readonly Column[], used: readonly string[]): boolean {
  const isUsersLabel = columns.some(({ args }) => args.some((word) => word.startsWith("reference=")));
  return used.length === 1 && used[0] === "reference" && !isUsersLabel;
}
