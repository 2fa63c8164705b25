import type { CreateEngineTarget } from "./engine-target.js";

export const createOllamaTarget: CreateEngineTarget = () => {
  throw new Error("not written yet");
};
