// How an engine writes a change for the places that only it has, such as a file of its own format or an app's setting.
import type { Finding } from "../core/result.js";
import type { JsonObject } from "../util/json.js";
import type { FlagSyntax } from "./flags.js";
import type { ChosenServer } from "./running.js";
import type { Variable } from "./set-up.js";

/** What has to differ in the way that a server starts. */
export interface StartEdit {
  /** Each flag takes the place of its earlier uses. */
  add: string[];
  /** The long names of flags. */
  drop: string[];
  variables: Record<string, string>;
  /** A proxy that goes in front of the server's command: its program and settings, and the flags for the server's address. */
  proxy?: { words: readonly string[]; address: readonly string[] };
  /** The tokens that each request gets by it. */
  contextSize?: number;
}

export interface CommandWords {
  variables?: readonly Variable[];
  words: readonly string[];
}

/** An instruction whose commands are still words. */
export interface Step {
  text: string;
  file?: string;
  excerpt?: string;
  /** Words to put into a command of the user's. They are shown in place of `excerpt`. */
  words?: readonly string[];
  commands?: CommandWords[];
}

/** Where the files of a fix go. No file of the user's is ever changed. */
export interface FixFiles {
  /** Returns the absolute path. */
  save(name: string, extension: string, text: string): string;
  /** A diff from the file as it is, and the command that applies it. Undefined if the file cannot be read or changed, or a diff would hold a secret. */
  savePatch(
    path: string,
    change: (text: string) => string | undefined,
  ): Promise<Omit<Step, "text"> | undefined>;
}

export interface OutsideNeed {
  need: string;
  contextSize?: number;
  /** The words that started the server, as far as they are known. */
  args: readonly string[];
}

/** What may meet a need of a server whose program cannot be tried. */
export interface Proposal extends Partial<StartEdit> {
  modelSettings?: JsonObject;
  /** What neither of those can say. */
  steps?: Step[];
}

export interface ModelAddress {
  model: string;
  /** The server's own program, where that is on this machine. */
  program?: string;
  running?: ChosenServer;
  /** The container in which it runs. This machine may then lack its program. */
  container?: { tool: string; name: string };
}

export interface PlaceSupport {
  syntax?: FlagSyntax;
  propose?(need: OutsideNeed, running: ChosenServer): Promise<Proposal | undefined>;
  /** Changes for faults that show no need, and that a setting of this server is known to cause. */
  suggest?(
    findings: readonly Finding[],
    running: ChosenServer,
    files: FixFiles,
  ): Promise<Suggestion | undefined>;
  /** Stores `modelSettings` with the model. */
  writeModel?(settings: JsonObject, address: ModelAddress, files: FixFiles): Step[];
  /** For a swapper, a router or an app. Undefined where the edit has to be made by hand. */
  writeStart?(edit: StartEdit, running: ChosenServer, files: FixFiles): Promise<Step[] | undefined>;
}

export interface Suggestion {
  /** What it changes, in a sentence. */
  summary: string;
  steps: Step[];
}

/** For an engine whose context is one flag. */
export const proposeContextFlag =
  (flag: string): PlaceSupport["propose"] =>
  async ({ contextSize }) =>
    contextSize === undefined ? undefined : { add: [flag, String(contextSize)] };
