import type { ServerError } from "../../core/engine-traits.js";
import type { Failure } from "../../core/observation.js";
import { genericTraits } from "../generic.js";

/** LM Studio words a template's refusal like any failure to render, so only its topic tells them apart. */
export function classifyError(failure: Failure): ServerError {
  const error = genericTraits.classifyError(failure);
  const isAboutRequest = error.topic !== undefined && error.topic !== "hidden-method";
  return error.kind === "template-fault" && isAboutRequest ? { ...error, kind: "template-refusal" } : error;
}
