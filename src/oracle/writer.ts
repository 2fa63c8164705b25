// A template together with a renderer on which it works.
import type { Habits } from "./probe.js";
import type { Rendering } from "./rendering.js";

export interface TemplateWriter {
  /** Whose renderer it is, for messages. */
  renderer: string;
  isServer?: boolean;
  habits: Habits;
  perform<T>(work: Rendering<T>): Promise<T>;
}
