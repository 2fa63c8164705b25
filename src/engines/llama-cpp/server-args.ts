import { parsingFlags } from "./flags.js";

export const splitServerArgs = (args: readonly string[]) => ({ parsing: parsingFlags(args) });
