import type { Engine } from "../engine.js";
import { genericEngine } from "../generic.js";

// Not written yet.
export const vllmEngine: Engine = {
  ...genericEngine,
  traits: { ...genericEngine.traits, id: "vllm" },
  detect: async () => false,
  recognises: () => false,
  wroteError: () => false,
};
