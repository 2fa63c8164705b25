// Stands in for src/engines/all.ts.
import { KNOWN_ENGINES as REAL_ENGINES } from "../../src/engines/all.ts";
import { parrotEngine } from "./parrot/engine.js";

export const KNOWN_ENGINES = [...REAL_ENGINES, parrotEngine];
