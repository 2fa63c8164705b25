import type { Engine } from "../engine.js";
import { genericEngine } from "../generic.js";
import { ollamaTraits } from "./traits.js";

// Not written yet.
export const ollamaEngine: Engine = {
  ...genericEngine,
  traits: ollamaTraits,
  detect: async () => false,
  recognises: () => false,
  wroteError: () => false,
};
