import type { Command } from "./command.js";

/** The commands that take a failure upstream. */
export const reducingCommands: Command[] = [];
