import type { Failure } from "../../core/observation.js";

/** The model has no projector, so it cannot be shown an image at all. */
export const lacksVision = (failure: Failure | undefined): boolean =>
  failure?.message.startsWith("image input is not supported") ?? false;
