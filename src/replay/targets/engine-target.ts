// How the target of an engine is made.
import type { Registry } from "../../formats/registry.js";
import type { JsonObject } from "../../util/json.js";
import type { Target } from "../target.js";
import type { TargetOptions } from "./options.js";
import type { OwnTemplate } from "./own-template.js";

export interface EngineTargetRequest {
  /** The value of the engine's flag, without its label. */
  location: string;
  label: string;
  options: TargetOptions;
  formats: Registry;
  own?: OwnTemplate;
  /** What the doctor tries on top of the user's model, in the engine's own terms. */
  modelSettings?: JsonObject;
  /** The file of the model, as the user's running server names it. */
  runningFile?: string;
}

interface EngineTarget {
  target: Target;
  /** The further flags of `run` that give its column again. Default: those of the user's set-up. */
  args?: string[];
}

/** Starts nothing. */
export type CreateEngineTarget = (request: EngineTargetRequest) => EngineTarget | Promise<EngineTarget>;

export const isAddress = (location: string): boolean => /^https?:\/\//i.test(location);
