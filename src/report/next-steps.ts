// A run that names no server is green, and says nothing of the user's. Every output then says so, and what to do.
import type { Column } from "../core/result.js";

export const ONLY_OWN_PARSERS = "Only conform's own parsers ran";
export const NO_SERVER_TESTED = "No server, model or agent of yours was tested.";

export const NEXT_STEPS = [
  { purpose: "See a real fault explained, with no server", command: "conform view --demo" },
  { purpose: "Find out whether your agent works", command: "conform doctor -- llama-server -m model.gguf" },
  { purpose: "Record a failure as it happens", command: "conform record -- llama-server -m model.gguf" },
];

/** `used` are the labels of the columns that have results. A user may give a server the label `reference` too. */
export function ranOnlyOwnParsers(columns: readonly Column[], used: readonly string[]): boolean {
  const isUsersLabel = columns.some(({ args }) => args.some((word) => word.startsWith("reference=")));
  return used.length === 1 && used[0] === "reference" && !isUsersLabel;
}
