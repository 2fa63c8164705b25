import type { Command } from "./command.js";
import { serveCommand } from "./serve.js";
import { viewCommand } from "./view.js";

/** The commands that look into traffic and results. */
export const inspectingCommands: Command[] = [viewCommand, serveCommand];
