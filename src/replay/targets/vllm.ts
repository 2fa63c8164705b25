import type { CreateEngineTarget } from "./engine-target.js";

export const createVllmTarget: CreateEngineTarget = () => {
  throw new Error("not written yet");
};
