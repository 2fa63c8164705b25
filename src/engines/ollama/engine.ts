import type { Engine } from "../engine.js";
import { genericEngine } from "../generic.js";

// Not written yet.
export const ollamaEngine: Engine = {
  ...genericEngine,
  traits: { ...genericEngine.traits, id: "ollama" },
  detect: async () => false,
  recognises: () => false,
  wroteError: () => false,
};
