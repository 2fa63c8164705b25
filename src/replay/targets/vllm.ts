import { type CreateEngineTarget, isAddress } from "./engine-target.js";
import { VllmBinaryTarget } from "./vllm-binary.js";
import { createVllmServerTarget } from "./vllm-server.js";

export const createVllmTarget: CreateEngineTarget = (request) => {
  if (isAddress(request.location)) return createVllmServerTarget(request);
  const target = new VllmBinaryTarget(request);
  return { target, args: target.choice.args };
};
