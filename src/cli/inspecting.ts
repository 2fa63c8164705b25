import type { Command } from "./command.js";

/** The commands that look into traffic and results. */
export const inspectingCommands: Command[] = [];
