import { attachCommand } from "./attach.js";
import type { Command } from "./command.js";
import { recordCommand } from "./record.js";

/** The commands that write recordings. */
export const recordingCommands: Command[] = [recordCommand, attachCommand];
