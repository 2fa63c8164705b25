import { bisectCommand } from "./bisect.js";
import type { Command } from "./command.js";
import { exportCommand } from "./export.js";
import { minimizeCommand } from "./minimize.js";

/** The commands that take a failure upstream. */
export const reducingCommands: Command[] = [minimizeCommand, bisectCommand, exportCommand];
