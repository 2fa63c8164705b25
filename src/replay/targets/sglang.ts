import type { CreateEngineTarget } from "./engine-target.js";

export const createSglangTarget: CreateEngineTarget = () => {
  throw new Error("not written yet");
};
