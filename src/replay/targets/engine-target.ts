// How the target of an engine other than llama-server is made.
import type { Registry } from "../../formats/registry.js";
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
}

interface EngineTarget {
  target: Target;
  /** The further flags that give the target's column again. */
  args: string[];
}

/** Starts nothing. */
export type CreateEngineTarget = (request: EngineTargetRequest) => EngineTarget | Promise<EngineTarget>;

export const isAddress = (location: string): boolean => /^https?:\/\//i.test(location);
