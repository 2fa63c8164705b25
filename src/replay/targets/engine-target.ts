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

/** Starts nothing. `args` are the further flags that give the target's column again. */
export type CreateEngineTarget = (request: EngineTargetRequest) => { target: Target; args: string[] };

export const isAddress = (location: string): boolean => /^https?:\/\//i.test(location);
