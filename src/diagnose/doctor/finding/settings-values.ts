// What the readers of agents' settings share.
import { asObject, asString, type JsonObject } from "../../../util/json.js";

export interface Provider {
  address: string;
  key?: string;
  /** The model that the agent starts with, if that is one of this provider's. */
  model?: string;
}

/** The files' settings, of which the later win. */
export type ReadFiles = (...paths: (string | undefined)[]) => JsonObject[];

export interface AgentSettings {
  program: string;
  listProviders(read: ReadFiles): Provider[];
}

export const variable = (name: unknown): string | undefined => process.env[asString(name)] || undefined;
export const text = (value: unknown): string | undefined => asString(value) || undefined;
export const merged = (objects: unknown[]): JsonObject => Object.assign({}, ...objects.map(asObject));
