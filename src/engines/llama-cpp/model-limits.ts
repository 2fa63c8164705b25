// Errors which say that the server has read the request, and that only its model cannot take it.
import type { Failure } from "../../core/observation.js";

/** The model has no projector, so it cannot be shown an image at all. */
export const lacksVision = (failure: Failure | undefined): boolean =>
  failure?.message.startsWith("image input is not supported") ?? false;

export const exceedsContext = ({ message }: Failure): boolean =>
  message.includes("exceeds the available context");
